"""WTForms: the methods that validate and filter a form's fields."""

from contextshrinker.core import EdgeKind, Found, Framework, Site, on_call, on_subclass

_FORMS = ("wtforms*.Form", "flask_wtf*.{FlaskForm,Form}")
_HOOKS = ("validate_", "filter_")


class WtForms(Framework):
    name = "wtforms"
    languages = ("python",)

    @on_subclass(*_FORMS)
    def form(self, class_: Site) -> Found:
        for member in class_.members:
            if member.is_function and member.name.startswith(_HOOKS):
                yield class_.link(member, EdgeKind.REFERENCES)

    @on_call(*[f"{form}().validate_on_submit" for form in _FORMS])
    def submitted(self, call: Site) -> Found:
        yield call.link(call.receiver.type.get("validate"))
