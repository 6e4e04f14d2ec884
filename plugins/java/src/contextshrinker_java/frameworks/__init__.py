"""Java's frameworks, a file for each."""

from contextshrinker_java.frameworks.clients import HttpClients
from contextshrinker_java.frameworks.events import Events
from contextshrinker_java.frameworks.jax_rs import JaxRs
from contextshrinker_java.frameworks.lombok import Lombok
from contextshrinker_java.frameworks.messaging import Messaging
from contextshrinker_java.frameworks.mockito import Mockito
from contextshrinker_java.frameworks.mybatis import MyBatis
from contextshrinker_java.frameworks.spring_data import SpringData
from contextshrinker_java.frameworks.spring_web import SpringWeb
from contextshrinker_java.frameworks.thymeleaf import Thymeleaf

FRAMEWORKS = [
    SpringWeb(),
    JaxRs(),
    HttpClients(),
    Events(),
    Messaging(),
    SpringData(),
    MyBatis(),
    Thymeleaf(),
    Lombok(),
    Mockito(),
]
