"""The frameworks of JavaScript and TypeScript, a file for each."""

from contextshrinker_js_ts.frameworks.fetch import Fetch

FRAMEWORKS = [Fetch()]
