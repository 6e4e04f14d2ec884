"""Spring Data's repositories: what their inherited methods give, and who uses them."""

from contextshrinker.core import Found, Framework, Site, on_call
from contextshrinker_java.frameworks.common import STUBS

_PACKAGES = ("domain", "repository", "jpa.repository", "mongodb.repository")
_INHERITED = (
    "save,saveAll,saveAndFlush,saveAllAndFlush,insert,findById,findAll,findAllById,findOne",
    "getById,getOne,getReferenceById,existsById,exists,count",
    "delete,deleteById,deleteAll,deleteAllById,deleteAllInBatch,deleteAllByIdInBatch",
)


class SpringData(Framework):
    name = "spring-data"
    languages = ("java",)
    stubs = dict.fromkeys(
        [f"org.springframework.data.{package}" for package in _PACKAGES],
        STUBS / "SpringData.java.stub",
    )

    @on_call(*(f"org.springframework.data.*.{{{names}}}" for names in _INHERITED))
    def inherited(self, call: Site) -> Found:
        """No method of ours runs, so the repository itself stands for it."""
        if not call.callee.is_function:
            yield call.link(call.receiver.type)
