"""The frameworks of PHP, a module for each. In an origin, a namespace is in lower case."""

from contextshrinker.core import Framework
from contextshrinker_php.frameworks.eloquent import Eloquent
from contextshrinker_php.frameworks.laravel import Laravel
from contextshrinker_php.frameworks.laravel_container import LaravelContainer
from contextshrinker_php.frameworks.laravel_routes import LaravelRoutes
from contextshrinker_php.frameworks.phpunit import PhpUnit
from contextshrinker_php.frameworks.routers import Routers
from contextshrinker_php.frameworks.symfony import Symfony

FRAMEWORKS: list[Framework] = [
    Eloquent(),
    Laravel(),
    LaravelContainer(),
    LaravelRoutes(),
    PhpUnit(),
    Routers(),
    Symfony(),
]
