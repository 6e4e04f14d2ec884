"""Takes out of a query the words that a runtime adds to every error of a kind.

In `TypeError: Cannot read properties of undefined (reading 'tracks')`, only `tracks` is the
project's. The rest would find every function that checks for `undefined`.
"""

import re

_MESSAGES = r"""
      Cannot[ ](?:read|set)[ ]propert(?:y|ies)(?:[ ]of[ ](?:undefined|null))?
      (?:[ ]\(?(?:reading|setting)(?=[ ]))?
    | (?<=['"][ ])of[ ](?:undefined|null)
    | is[ ]not[ ](?:a[ ]function|defined|iterable|callable|subscriptable)
    | (?:'?NoneType'?[ ])?object[ ]has[ ]no[ ]attribute | '?NoneType'?[ ]object
    | (?:(?:list|tuple|string)[ ])?index[ ]out[ ]of[ ](?:range|bounds)
    | (?:\[Errno[ ]\d+\][ ])?No[ ]such[ ]file[ ]or[ ]directory
    | (?:runtime[ ]error:[ ])?invalid[ ]memory[ ]address[ ]or[ ]nil[ ]pointer[ ]dereference
    | Cannot[ ]invoke | because[ ]the[ ]return[ ]value[ ]of | For[ ]input[ ]string
    | undefined[ ]method | for[ ]nil(?::NilClass)?
    | Call[ ]to[ ]a[ ]member[ ]function | Undefined[ ](?:array[ ]key|index)
    | Attempt[ ]to[ ]read[ ]property
    | Object[ ]reference[ ]not[ ]set[ ]to[ ]an[ ]instance[ ]of[ ]an[ ]object
"""
_CLASSES = r"""
    (?:java\.lang\.|System\.)?
    (?:Type|Reference|Attribute|Key|Index|Value|NoMethod|NullPointer|NullReference)
    (?:Error|Exception):
"""
# Whole words only, since "axis not defined" holds "is not defined".
_RUNTIME_WORDS = rf"(?x) (?<![A-Za-z]) (?:{_MESSAGES}) (?![a-z]) | \b{_CLASSES}"
_QUOTED_NAME = r"""['"`]\w{2,}['"`]"""


def without_runtime_words(text: str) -> str:
    """The text as it is, unless several words or a quoted name would be left."""
    rest = re.sub(_RUNTIME_WORDS, " ", text)
    if len(re.findall(r"\w{2,}", rest)) > 1 or re.search(_QUOTED_NAME, rest):
        return rest
    return text
