"""The Python client's public names and signatures, as names and their traits."""

import ast
import dataclasses
import inspect
import pkgutil
from importlib import import_module
from typing import Literal, TypeVar, Unpack, get_args, get_origin, is_typeddict

import reverie
from tests.release.surface import traits

_PROTOCOLS = ("__init__", "__enter__", "__exit__", "__aenter__", "__aexit__")


def python_client():
    found = {}
    names = [each.name for each in pkgutil.walk_packages(reverie.__path__, "reverie.")]
    for module in map(import_module, ["reverie", *filter(_is_public, names)]):
        # A package's classes are described there, and only named in the module that has them.
        exported = getattr(module, "__all__", None)
        package = import_module(module.__package__)
        for name in exported or _defined_names(module):
            value, title = getattr(module, name), f"{module.__name__}.{name}"
            if not exported and name in package.__all__:
                found[title] = {}
            elif not isinstance(value, TypeVar) and type(value).__name__ != "ParamSpec":
                found |= _described(title, value)
    return found


def _is_public(dotted):
    return not any(part.startswith("_") for part in dotted.split("."))


def _defined_names(module):
    for node in ast.parse(inspect.getsource(module)).body:
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        names = [getattr(each, "id", getattr(each, "name", "_")) for each in targets]
        yield from filter(_is_public, names)


def _described(name, value):
    if is_typeddict(value):
        return {name: {}} | _keys(name, value)
    if inspect.isclass(value):
        return _class(name, value)
    if inspect.isfunction(value):
        return _function(name, value)
    if get_origin(value) is Literal:
        return {name: {"choices": list(get_args(value))}}
    return {name: traits(value=value if isinstance(value, str) else None)}


def _keys(name, typed_dict, **common):
    return {
        f"{name} > {key}": traits(required=key in typed_dict.__required_keys__, **common)
        for key in typed_dict.__annotations__
    }


def _class(name, cls):
    own = [each for each in cls.__mro__ if each.__module__.partition(".")[0] == "reverie"]
    bases = {
        base.__name__
        for each in own
        for base in each.__bases__
        if _is_public(base.__module__) and base is not object
    }
    found = {name: traits(bases=sorted(bases))}
    members = {key for each in own for key in vars(each) if _is_public(key) or key in _PROTOCOLS}
    if dataclasses.is_dataclass(cls):
        # The client builds these and callers read them, so a new field breaks nobody.
        members.discard("__init__")
        found |= {f"{name} > {field.name}": {} for field in dataclasses.fields(cls)}
    for member in sorted(members):
        found |= _described(f"{name} > {member}", getattr(cls, member))
    return found


def _function(name, function):
    found = {name: {"call": "async" if inspect.iscoroutinefunction(function) else "plain"}}
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, parameter in enumerate(parameters, 1):
        kind, default = parameter.kind, parameter.default
        if get_origin(parameter.annotation) is Unpack:
            found |= _keys(name, *get_args(parameter.annotation), keyword=True)
        elif kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            is_positional = kind is parameter.VAR_POSITIONAL
            found[f"{name} > {'*' if is_positional else '**'}"] = traits(
                position=is_positional and position
            )
        else:
            found[f"{name} > {parameter.name}"] = traits(
                position=kind is not parameter.KEYWORD_ONLY and position,
                keyword=kind is not parameter.POSITIONAL_ONLY,
                required=default is parameter.empty,
                default=None if default is parameter.empty else repr(default),
            )
    return found
