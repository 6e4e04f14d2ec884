"""The frameworks of JavaScript and TypeScript, a file for each."""

from contextshrinker.core import Framework
from contextshrinker_js_ts.frameworks.angular import Angular
from contextshrinker_js_ts.frameworks.axios import Axios
from contextshrinker_js_ts.frameworks.bullmq import BullMQ
from contextshrinker_js_ts.frameworks.events import Events
from contextshrinker_js_ts.frameworks.express import Express
from contextshrinker_js_ts.frameworks.fastify import Fastify
from contextshrinker_js_ts.frameworks.fetch import Fetch
from contextshrinker_js_ts.frameworks.generated import GeneratedClients
from contextshrinker_js_ts.frameworks.hono import Hono
from contextshrinker_js_ts.frameworks.koa import Koa
from contextshrinker_js_ts.frameworks.nest import Nest
from contextshrinker_js_ts.frameworks.next import Next
from contextshrinker_js_ts.frameworks.nuxt import Nuxt
from contextshrinker_js_ts.frameworks.react import React, Zustand
from contextshrinker_js_ts.frameworks.supertest import TestClients
from contextshrinker_js_ts.frameworks.svelte import Svelte
from contextshrinker_js_ts.frameworks.trpc import Trpc
from contextshrinker_js_ts.frameworks.vue import Pinia, Vue

_CLASSES: tuple[type[Framework], ...] = (
    *(Express, Fastify, Hono, Koa, Nest, Next, Nuxt),
    *(Angular, Pinia, React, Svelte, Vue, Zustand),
    *(Axios, Fetch, GeneratedClients, TestClients),
    *(BullMQ, Events, Trpc),
)
FRAMEWORKS = [framework() for framework in _CLASSES]
