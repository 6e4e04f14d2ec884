"""Messages that Spring sends to a named topic or queue: Kafka, RabbitMQ, JMS and SQS."""

from contextshrinker.core import (
    Demand,
    Found,
    Framework,
    Offer,
    Site,
    Term,
    on_annotation,
    on_call,
)
from contextshrinker_java.frameworks.common import element
from contextshrinker_java.frameworks.events import EVENT
from contextshrinker_java.frameworks.settings import configured

_AMQP = "org.springframework.amqp.*"
_HANDLER = "org.springframework.*.{KafkaHandler,RabbitHandler}"


class Messaging(Framework):
    name = "spring-messaging"
    languages = ("java",)

    @on_call("org.springframework.kafka.*.{KafkaTemplate,KafkaOperations}().send")
    def to_kafka(self, call: Site) -> Found:
        record = call.argument(0)
        if record.invokes("org.apache.kafka.*.ProducerRecord"):
            return _demands("kafka", record.argument(0))
        return _demands("kafka", record)

    @on_annotation("org.springframework.kafka.annotation.KafkaListener")
    def from_kafka(self, mark: Site) -> Found:
        return _offers("kafka", mark.argument(None, "topics"), mark)

    @on_call(f"{_AMQP}Template().{{send,convertAndSend,convertSendAndReceive}}")
    def to_rabbit(self, call: Site) -> Found:
        """The routing key comes first, or after an exchange. It is often the queue's name."""
        values = [given for given in call.arguments if not given.is_function]
        if len(values) > 2:
            yield from _demands("amqp", values[1])
        elif len(values) == 2:
            yield from _demands("amqp", values[0])

    @on_annotation(f"{_AMQP}.RabbitListener")
    def from_rabbit(self, mark: Site) -> Found:
        yield from _offers("amqp", mark.argument(None, "queues"), mark)
        for queue in _listed(mark.argument(None, "queuesToDeclare")):
            yield from _offers("amqp", element(queue, "name"), mark)
        for binding in _listed(mark.argument(None, "bindings")):
            yield from _offers("amqp", binding.argument(None, "key"), mark)

    @on_call("org.springframework.jms.*Template().{send,convertAndSend}")
    def to_jms(self, call: Site) -> Found:
        if len(call.arguments) > 1:
            yield from _demands("jms", call.argument(0))

    @on_annotation("org.springframework.jms.annotation.JmsListener")
    def from_jms(self, mark: Site) -> Found:
        return _offers("jms", mark.argument(None, "destination"), mark)

    @on_call("io.awspring.cloud.sqs.*.{SqsTemplate,SqsOperations}().{send,sendAsync}")
    def to_sqs(self, call: Site) -> Found:
        if len(call.arguments) > 1:
            yield from _demands("sqs", call.argument(0))

    @on_annotation("io.awspring.cloud.sqs.annotation.SqsListener")
    def from_sqs(self, mark: Site) -> Found:
        return _offers("sqs", element(mark, "queueNames"), mark)


def _listed(term: Term) -> list[Term]:
    return term.items or [term]


def _demands(broker: str, name: Term) -> Found:
    """Two sides that name the same setting agree, whether or not its value is known."""
    return [Demand(EVENT, f"{broker} {text}", reaches_all=True) for text in configured(name, None)]


def _offers(broker: str, names: Term, mark: Site) -> Found:
    """On a class, a listener's annotation is for the methods that are marked as its handlers."""
    handlers = [member for member in mark.target.members if member.annotation(_HANDLER)]
    for text in configured(names, None):
        for handler in handlers or [mark.target]:
            yield Offer(EVENT, f"{broker} {text}", handler.id)
