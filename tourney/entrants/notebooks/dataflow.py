"""Which of a notebook's statements can affect its classes. Whatever is in doubt counts as doing so.

Each statement and each function is summed up by the names that it reads, binds and changes.
`holds` says which objects a name may be or contain. A class and its instances count as one object.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tourney.entrants.notebooks import known_calls as known

WORLD = "<world>"  # Files, the global generators, and whatever else libraries keep.
ANYTHING = "<anything>"  # What `exec` and `globals` bind.
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_FRESH = (ast.Constant, ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Names = set[str]


@dataclass(eq=False)
class _Effects:
    reads: Names = field(default_factory=set)
    binds: Names = field(default_factory=set)
    attributes: Names = field(default_factory=set)
    changes: Names = field(default_factory=set)
    """These objects themselves, as by `append`."""
    spoils: Names = field(default_factory=set)
    """These and all that they hold, in ways that cannot be seen."""


@dataclass
class _Scope:
    effects: _Effects
    names: dict[str, str] = field(default_factory=dict)
    """What each variable of the functions around is called here."""
    own: Names = field(default_factory=set)
    owner: str = ""
    """The class whose body this is."""
    result: str = ""
    own_object: str = ""
    """In `__init__`, the name of the new object."""


def _bound_in(node: ast.AST) -> list[str]:
    """Every name that is bound anywhere below."""
    return [
        name
        for one in ast.walk(node)
        if not isinstance(getattr(one, "ctx", None), ast.Load)
        if isinstance(name := getattr(one, "id", None) or getattr(one, "name", None), str)
        if not isinstance(one, ast.alias)
    ]


def _locals(node: ast.AST) -> Iterator[str]:
    """The names that are bound below, but not in a scope of their own."""
    for one in ast.iter_child_nodes(node):
        if isinstance(one, (*_FUNCTIONS, ast.ClassDef)):
            yield one.name
        elif isinstance(one, ast.Name) and not isinstance(one.ctx, ast.Load):
            yield one.id
        elif not isinstance(one, (ast.Lambda, *_COMPREHENSIONS)):
            yield from _locals(one)


class _Flow:
    def __init__(self, statements: list[ast.stmt]) -> None:
        whole = ast.Module(statements, [])
        self.holds: defaultdict[str, Names] = defaultdict(set)
        self.code: defaultdict[str, list[_Effects]] = defaultdict(list)
        """What may run when a name, or `.attribute`, is mentioned."""
        self.methods: defaultdict[str, list[_Effects]] = defaultdict(list)
        self.classes: Names = set()
        self.lazy: Names = set()  # Iterators and their like, which reading changes.
        self._aliases: Names = set()  # Those that may be bound to an object that was there before.
        self._stores: list[tuple[Names, Names, bool]] = []
        self._calls: list[tuple[Names, Names, bool]] = []  # Callees, arguments, and if surely so.
        bound = _bound_in(whole)
        defined = [
            one.name for one in ast.walk(whole) if isinstance(one, (*_FUNCTIONS, ast.ClassDef))
        ]
        self._variables = set(bound)
        self._defined = {name for name in defined if defined.count(name) == bound.count(name)}
        self._class_names = {one.name for one in ast.walk(whole) if isinstance(one, ast.ClassDef)}
        self._function_names = set(defined)
        self._modules = known.imports(whole)
        self.effects = {one: _Effects() for one in statements}
        for statement, effects in self.effects.items():
            self._visit(statement, _Scope(effects))
        self._settle()

    def reach(self, names: Iterable[str]) -> Names:
        found = set(names)
        waiting = list(found)
        while waiting:
            waiting += (fresh := self.holds[waiting.pop()] - found)
            found |= fresh
        return found

    def changed(self, names: Names, deeply: bool) -> Names:
        return names | self.reach(names if deeply else names & self._aliases)

    def _settle(self) -> None:
        size = -1
        while size < (size := sum(map(len, self.holds.values()))):
            for targets, values, deeply in self._stores:
                for name in self.changed(targets, deeply):
                    self.holds[name] |= values
            for callees, arguments, surely in self._calls:
                functions = self.reach(callees) & self.code.keys()
                for function in functions if surely else functions - self._class_names:
                    self.holds[f"{function}(…)"] |= arguments - {function}

    def _name(self, name: str, scope: _Scope) -> Names:
        if name in known.REFLECTIVE and name not in self._variables:
            scope.effects.binds.add(ANYTHING)
        if not (name in self._variables or name in self._modules):
            if hasattr(builtins, name):
                return set()
            self.holds[name].add(WORLD)  # It comes from `import *`.
        name = scope.names.get(name, name)
        scope.effects.reads.add(name)
        return {name}

    def _bind(self, name: str, values: Names, scope: _Scope, fresh: bool = False) -> None:
        name = scope.owner or scope.names.get(name, name)
        self.holds[name] |= values
        if not scope.owner:
            self._aliases |= set() if fresh else {name}
            scope.effects.binds |= {name} - scope.own

    def _change(self, targets: Names, values: Names, scope: _Scope, deeply: bool) -> None:
        (scope.effects.spoils if deeply else scope.effects.changes).update(targets)
        self._stores.append((targets, values, deeply))

    def _assign(self, target: ast.AST, values: Names, scope: _Scope, fresh: bool = False) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, values, scope, fresh)
            case ast.Attribute(ast.Name(scope.own_object)):
                self._stores.append((self._visit(target.value, scope), values, True))
            case ast.Attribute(inner) | ast.Subscript(inner):
                self._visit(target, scope)
                deeply = not isinstance(inner, ast.Name)
                self._change(self._visit(inner, scope), values, scope, deeply)
            case _:
                for part in ast.iter_child_nodes(target):
                    self._assign(part, values, scope)

    def _all(self, nodes: Iterable[ast.AST | None], scope: _Scope) -> Names:
        return {name for node in nodes if node for name in self._visit(node, scope)}

    def _visit(self, node: ast.AST, scope: _Scope) -> Names:
        """Notes what it does. Gives the names whose objects its value may be or contain."""
        match node:
            case ast.Name(name, ast.Load()):
                return self._name(name, scope)
            case ast.Attribute(attr=attribute):
                found = self._attribute(node, scope)
                if attribute in known.CHANGERS:  # As in `map(keep.remove, numbers)`.
                    scope.effects.spoils |= found
                return found
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                targets = (name for one in node.generators for name in _bound_in(one.target))
                own = {name: f"{id(node)}.{name}" for name in targets}
                inner = _Scope(scope.effects, scope.names | own, scope.own | set(own.values()))
                first = node.generators[0]
                self._assign(first.target, self._visit(first.iter, scope), inner)
                return self._all(ast.iter_child_nodes(node), inner)
            case ast.Call():
                return self._call(node, scope)
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                self._assignment(node, value, scope)
            case ast.AugAssign(target, _, value):
                values = self._visit(value, scope)
                if isinstance(target, ast.Name):
                    self._change(self._name(target.id, scope), values, scope, deeply=False)
                self._assign(target, values, scope, fresh=True)
            case ast.NamedExpr(target, value):
                self._assign(target, values := self._visit(value, scope), scope)
                return values
            case ast.For(target, value) | ast.comprehension(target, value):
                self._assign(target, self._visit(value, scope), scope)
                self._all((one for one in ast.iter_child_nodes(node) if one is not target), scope)
            case ast.withitem(value, target):
                self._change(values := self._visit(value, scope), set(), scope, deeply=True)
                self._assign(target or ast.Tuple([]), values, scope)
            case ast.Delete(targets):
                for target in targets:
                    self._name(getattr(target, "id", "None"), scope)
                    self._assign(target, set(), scope, fresh=True)
            case ast.Match() | ast.ExceptHandler():
                values = self._all(ast.iter_child_nodes(node), scope)
                patterns = [one.pattern for one in getattr(node, "cases", ())]
                names = [name for one in patterns for name in _bound_in(one)]
                for name in filter(None, [*names, getattr(node, "name", None)]):
                    self._bind(name, values, scope)
            case ast.Return(value) | ast.Yield(value) | ast.YieldFrom(value):
                self.holds[scope.result] |= self._all([value], scope)
                if not isinstance(node, ast.Return):  # Its body runs as it is read.
                    self.holds[scope.result].add(scope.result.removesuffix("()"))
                    self.lazy.add(scope.result)
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope)
            case ast.Lambda(arguments, body):
                return self._function(f"<{id(node)}>", arguments, [ast.Return(body)], scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._definition(node, scope)
            case ast.Compare() | ast.JoinedStr():
                self._all(ast.iter_child_nodes(node), scope)
            case _:
                return self._all(ast.iter_child_nodes(node), scope)
        return set()

    def _attribute(self, node: ast.Attribute, scope: _Scope) -> Names:
        scope.effects.attributes.add(node.attr)
        found = self._visit(node.value, scope)
        if node.attr in self._function_names:
            found |= {f".{node.attr}", f".{node.attr}()"}
        return found | {WORLD} if node.attr == "random" else found

    def _assignment(self, node: ast.Assign | ast.AnnAssign, value: ast.expr, scope: _Scope) -> None:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        self._all([getattr(node, "annotation", None)], scope)
        values = self._visit(value, scope)
        maker = ast.unparse(value.func).rpartition(".")[2] if isinstance(value, ast.Call) else ""
        if isinstance(value, ast.GeneratorExp) or maker in known.LAZY:
            values |= (later := self._function(f"<{id(node)}>", None, [ast.Return(value)], scope))
            self.lazy |= later
        fresh = isinstance(value, _FRESH) or (maker in known.FRESH and maker not in self._defined)
        for target in targets:
            # With `a = b = []`, each is the other.
            others = {one.id for one in targets if isinstance(one, ast.Name) and one is not target}
            shared = {scope.names.get(name, name) for name in others}
            self._assign(target, values | shared, scope, fresh and len(targets) == 1)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: _Scope) -> None:
        for name, module in known.imports(node).items():
            plain = known.keeps_nothing(module)
            self._bind(name, {f"<{module.partition('.')[0]}>" if plain else WORLD}, scope)
            if not plain:
                scope.effects.reads.add(WORLD)
                scope.effects.spoils.add(WORLD)

    def _function(
        self, name: str, arguments: ast.arguments | None, body: list[ast.stmt], scope: _Scope
    ) -> Names:
        inside = ast.Module(body, [])
        shared = {
            name for one in ast.walk(inside) if isinstance(one, ast.Global) for name in one.names
        }
        outer = {
            name for one in ast.walk(inside) if isinstance(one, ast.Nonlocal) for name in one.names
        }
        given = [one for one in ast.walk(arguments or inside) if isinstance(one, ast.arg)]
        parameters = [one.arg for one in given] if arguments else []
        self._variables.update(parameters)
        local = {*parameters, *_locals(inside)} - shared
        local -= outer & scope.names.keys()
        own = {one: f"{name}.{id(inside)}.{one}" for one in local}
        names = {key: one for key, one in scope.names.items() if key not in shared} | own
        inner = _Scope(_Effects(), names, set(own.values()), result=f"{name}()")
        inner.own_object = parameters[0] if name in known.BUILDERS and parameters else ""
        defaults = self._all(ast.iter_child_nodes(arguments), scope) if arguments else set()
        for place, parameter in enumerate(parameters):
            is_self = scope.owner and not place
            self._bind(
                parameter, {f"{name}(…)", *defaults, *([scope.owner] if is_self else [])}, inner
            )
        if any(not isinstance(one, ast.Constant) for one in getattr(arguments, "defaults", ())):
            self.holds[scope.owner or name] |= inner.own  # A default lives on from call to call.
        self._all(body, inner)
        inner.effects.reads -= inner.own
        self.holds[name].add(inner.result)
        self.code[name].append(inner.effects)
        if scope.owner:
            self.methods[scope.owner].append(inner.effects)
            if name.endswith("__"):
                self.code[scope.owner].append(inner.effects)
                self.holds[f"{name}(…)"].add(f"{scope.owner}(…)")
                self.holds[scope.owner].add(inner.result)
        return {name}

    def _definition(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, scope: _Scope
    ) -> None:
        name = f".{node.name}" if scope.owner else scope.names.get(node.name, node.name)
        if isinstance(node, ast.ClassDef):
            values = self._all([*node.bases, *node.keywords], scope) | {f"{name}(…)"}
            for base in values & self._class_names:
                self.holds[base].add(name)
            self.classes |= {name} if node.bases else set()
            self.code.setdefault(name, [])
            self._all(node.body, _Scope(scope.effects, scope.names, scope.own, owner=name))
            values |= {name}
        else:
            self._all([node.returns], scope)
            values = self._function(name, node.args, node.body, scope)
            values = set() if scope.owner else values
        for decorator in node.decorator_list:
            values |= self._call(ast.Call(decorator, [], []), scope, {name})
            self.holds[f"{name}()"] |= values
            self.lazy |= {name} if "cache" in ast.unparse(decorator) else set()
        self._bind(node.name, values, scope, fresh=True)

    def _call(self, node: ast.Call, scope: _Scope, more: Iterable[str] = ()) -> Names:
        function = node.func
        keys = self._all((one for one in node.keywords if one.arg == "key"), scope)
        given = self._all([*node.args, *(one for one in node.keywords if one.arg != "key")], scope)
        given.update(more)
        scope.effects.reads |= {name for name in given | keys if name.startswith("<")}
        first, _, rest = ast.unparse(function).partition(".")
        if first in self._defined and not rest:
            (name,) = self._name(first, scope)
            self._calls.append(({name}, given | keys, True))
            return {name if first in self._class_names else f"{name}()"}
        plain = (first + rest).replace(".", "").isidentifier() and first not in self._variables
        if plain and (first in self._modules or hasattr(builtins, first)):
            self._name(first, scope)
            kind = known.kind_of(".".join(filter(None, [self._modules.get(first, first), rest])))
            receiver = set()
        elif isinstance(function, ast.Attribute):
            kind = known.kind_of_method(function.attr)
            receiver = self._attribute(function, scope)
            self._calls.append(({f".{function.attr}"}, given | keys, True))
        else:
            kind = "unknown"
            receiver = self._visit(function, scope)
            self._calls.append((receiver, given | keys, True))
        if kind == "tournament":
            return set()  # It plays copies of what it is given.
        if kind == "world" or known.reads_files(ast.unparse(function)):
            scope.effects.reads.add(WORLD)
        involved = given | receiver | ({WORLD} if kind == "world" else set())
        self._calls.append((given | keys, involved, False))
        if kind == "changer" and isinstance(getattr(function, "value", None), ast.Name):
            self._change(receiver, given, scope, deeply=False)
        elif kind not in ("reader", "scalar") or known.IN_PLACE & {k.arg for k in node.keywords}:
            self._change(involved, given, scope, deeply=True)
        return set() if kind == "scalar" else involved

    def total(self, effects: _Effects, every_method: bool = False) -> _Effects:
        """With the effects of all the functions that it may run."""
        found = [effects]
        for one in found:
            mentioned = self.reach(one.reads) | {f".{name}" for name in one.attributes}
            handed_on = mentioned if every_method else self.reach(one.spoils)
            runs = [self.code.get(name, ()) for name in mentioned]
            runs += [self.methods.get(name, ()) for name in handed_on]
            found += {inner: None for each in runs for inner in each if inner not in found}
        return _Effects(
            *(
                set().union(*column)
                for column in zip(*(vars(one).values() for one in found), strict=True)
            )
        )


def _surely_bound(statement: ast.stmt) -> Names:
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return {name for target in targets for name in _bound_in(target)}
    return {statement.name} if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)) else set()


def needed_statements(statements: list[ast.stmt]) -> list[ast.stmt]:
    """From the last statement back, it follows what the classes still depend on."""
    flow = _Flow(statements)
    bound = {name for effects in flow.effects.values() for name in effects.binds}
    made = flow.classes - bound  # By a function, and so under any name.
    classes = {name for name in bound if name in flow.classes or flow.reach([name]) & made}
    in_play = flow.total(_Effects(reads=classes), every_method=True)
    live = in_play.reads | {"*"}
    needed: list[ast.stmt] = []
    for place, statement in reversed(list(enumerate(statements))):
        effects = flow.total(flow.effects[statement])
        if ANYTHING in effects.binds | in_play.binds:
            return statements[: place + 1] + needed[::-1]
        changed = flow.changed(effects.changes, False) | flow.changed(effects.spoils, True)
        changed |= flow.reach(effects.reads) & flow.lazy
        is_future = getattr(statement, "module", "") == "__future__"
        if effects.binds & live or changed & flow.reach(live) or is_future:
            needed.append(statement)
            live = (live - _surely_bound(statement)) | effects.reads
    return needed[::-1]
