"""Refuses nulls and unset variables where ignoring a condition would select more records."""

from graphql import ListValueNode, ObjectValueNode, VariableNode
from strawberry.utils.str_converters import to_camel_case

from engine.core.errors import BadInput
from schema.context import Info
from schema.fields import provided_fields


def refuse_unset_variables(info: Info, argument: str) -> None:
    arguments = info._raw_info.field_nodes[0].arguments or ()
    pending = [each.value for each in arguments if each.name.value == argument]
    while pending:
        value = pending.pop()
        if isinstance(value, VariableNode) and value.name.value not in info.variable_values:
            raise BadInput(f"{argument}: the variable ${value.name.value} was left unset")
        if isinstance(value, ObjectValueNode):
            pending += [each.value for each in value.fields]
        elif isinstance(value, ListValueNode):
            pending += value.values


def refuse_nulls(path: str, fields: object) -> None:
    for name, value in provided_fields(fields).items():
        if value is None:
            field = "in" if name == "among" else to_camel_case(name)
            raise BadInput(f"{path}.{field}: is null; give it a value or leave it out")
