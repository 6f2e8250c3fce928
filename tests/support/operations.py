"""Every operation of the OpenAPI document, with a request that is ready to send."""

from dataclasses import dataclass

JSON = "application/json"


def names_a_record(member):
    """An `external_id` is the user's own word."""
    return member.endswith("_id") and member != "external_id"


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    spec: dict
    schemas: dict

    @property
    def name(self):
        return self.spec["operationId"]

    def parameters(self, place):
        return [each for each in self.spec.get("parameters", []) if each["in"] == place]

    @property
    def body(self):
        """The schema of its JSON body, if it takes one."""
        return self.spec.get("requestBody", {}).get("content", {}).get(JSON, {}).get("schema")

    def alternatives(self, schema):
        """The plain schemas behind references and unions."""
        if "$ref" in schema:
            yield from self.alternatives(self.schemas[schema["$ref"].rpartition("/")[2]])
            return
        yield schema
        for each in schema.get("anyOf", []) + schema.get("oneOf", []):
            yield from self.alternatives(each)

    @property
    def examples(self):
        if self.body is None:
            return [None]
        found = (each.get("examples") for each in (self.body, *self.alternatives(self.body)))
        return next(filter(None, found), [])

    def request(self, values, body=None):
        """Arguments for `api.request`. `values` gives the parameters, and the IDs that a body must name."""
        body = self.examples[0] if body is None else body
        required = [each["name"] for each in self.parameters("query") if each.get("required")]
        return {
            "method": self.method,
            "url": self.path.format_map(values),
            "params": {name: values[name] for name in required},
            "json": body and {name: values[name] if names_a_record(name) else body[name] for name in body},
        }


def operations(document, admin=False):
    """Those that take a tenant's key, or else those that take the admin key."""
    return [each for each in every_operation(document) if each.path.startswith("/v1/admin/") == admin]


def every_operation(document):
    return [
        Operation(method.upper(), path, spec, document["components"]["schemas"])
        for path, methods in document["paths"].items()
        for method, spec in methods.items()
    ]
