"""Calls of MyBatis statements by their full names. A mapper's methods need no rule."""

from contextshrinker.core import (
    Code,
    Demand,
    EdgeKind,
    Found,
    Framework,
    Kind,
    Offer,
    Site,
    on_call,
    on_file,
)
from contextshrinker_java.mappers import NAMESPACE

STATEMENT = "mybatis"
_SESSION = "{org.apache.ibatis.session.*,org.mybatis.spring.*}"


class MyBatis(Framework):
    name = "mybatis"
    languages = ("mybatis", "java")

    @on_file(r"\.xml$")
    def statements(self, code: Code) -> Found:
        for mapper in code.calls(NAMESPACE):
            for symbol in code.unit.symbols.values():
                if symbol.kind is Kind.METHOD:
                    yield Offer(STATEMENT, f"{mapper.argument(0).text}.{symbol.name}", symbol.id)

    @on_call(f"{_SESSION}.{{selectOne,selectList,selectMap,selectCursor,insert,update,delete}}")
    def run(self, call: Site) -> Found:
        return [Demand(STATEMENT, name, EdgeKind.CALLS) for name in call.argument(0).texts]
