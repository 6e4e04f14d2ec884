"""C#'s frameworks, a file for each."""

from contextshrinker_csharp.frameworks.clients import HttpClients
from contextshrinker_csharp.frameworks.controllers import Controllers
from contextshrinker_csharp.frameworks.minimal_apis import MinimalApis
from contextshrinker_csharp.frameworks.razor_pages import RazorPages
from contextshrinker_csharp.frameworks.runners import TestRunners

FRAMEWORKS = [Controllers(), MinimalApis(), RazorPages(), HttpClients(), TestRunners()]
