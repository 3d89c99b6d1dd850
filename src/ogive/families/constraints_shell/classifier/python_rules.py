"""Recognises techniques by the shape of Python code. No rule depends on a name that the player chose."""

import ast
from collections.abc import Iterator

from ogive.families.constraints_shell.classifier.python_tree import Tree, find, name_of, names_in
from ogive.families.constraints_shell.classifier.techniques import RANDOMISED, Technique

UNPARSED = "does not parse"

_DRAWS = {"choice", "choices", "randint", "randrange", "random", "sample", "shuffle", "getrandbits"}
_SHRINKS = {"remove", "discard", "difference_update", "intersection_update"}
_SOLVER_LIBRARIES = {"z3", "pysat", "pycosat", "ortools", "constraint", "pulp", "networkx", "ctypes"}
_Found = Iterator[tuple[Technique, ast.AST]]


def python_techniques(text: str) -> dict[Technique, str]:
    try:
        tree = Tree(text)
    except (SyntaxError, ValueError):
        return {Technique.UNKNOWN: UNPARSED}
    except (RecursionError, MemoryError):
        return {Technique.UNKNOWN: "too complex to classify"}
    searches = (_enumeration, _recursive_search, _bit_mask_search, _stack_search, _random_search)
    found = [each for rule in (*searches, _propagation, _graph_analysis) for each in rule(tree)]
    found += [(Technique.UNKNOWN, node) for node in _unexplained(tree, found)]
    signs = [*find(tree.root, ast.For), *find(tree.root, ast.While), *(node for _, node in found)]
    signs += [call for call in tree.calls if _starts_process(call)]
    found += [(Technique.SCRIPT, node) for node in signs[:1]]
    lines = text.splitlines()
    return {technique: lines[getattr(node, "lineno", 1) - 1].strip() for technique, node in reversed(found)}


def _starts_process(call: ast.Call) -> bool:
    return name_of(call) in ("popen", "system") or bool(names_in(call.func) & {"subprocess", "socket"})


def _library_calls(tree: Tree, names: set[str]) -> list[ast.Call]:
    """Calls of these functions, under whatever name they were imported."""
    imported = {each.asname or each.name for each in find(tree.root, ast.alias) if each.name in names}
    own = {function.name for function in find(tree.root, ast.FunctionDef)}
    return [call for call in tree.calls if name_of(call) in names | imported and tree.callee(call) not in own]


def _enumeration(tree: Tree) -> _Found:
    """A Cartesian power, a count up to a power, or a loop for each entity."""
    for call in _library_calls(tree, {"product"}):
        if call.keywords or any(isinstance(argument, ast.Starred) for argument in call.args):
            yield Technique.ENUMERATION, call
    for loop in find(tree.root, ast.For):
        match loop.iter:
            case ast.Call(args=[ast.BinOp(op=ast.Pow() | ast.LShift(), right=ast.Name() | ast.Call())]):
                yield Technique.ENUMERATION, loop
            case ast.Name(id=values):
                if [name_of(outer.iter) for outer in tree.around(loop, ast.For)].count(values) >= 3:
                    yield Technique.ENUMERATION, loop


def _recursive_search(tree: Tree) -> _Found:
    """A function that calls itself for each value. It backtracks if a test can spare it the call."""
    for call in tree.recursive_calls:
        loops = tree.around(call, ast.For)
        if not loops:
            continue
        function, loop = tree.around(call, ast.FunctionDef)[0], loops[0]
        variables = names_in(loop.target)
        if any(_meets_entry(argument, variables) for argument in call.args):
            yield Technique.GRAPH, call  # It grows a clique.
        elif not variables & set(map(name_of, call.args)):  # Passing the variable on walks a structure.
            assigned = names_in(function, ast.Store)
            if _prunes(tree, call, loop, function):
                yield Technique.BACKTRACKING, call
            elif not find(loop.iter, ast.Call) and not names_in(loop.iter) & assigned:
                yield Technique.ENUMERATION, call


def _bit_mask_search(tree: Tree) -> _Found:
    """A function that calls itself for each bit of a mask, and may pass on a mask with choices struck out."""
    for call in tree.recursive_calls:
        loop = next(iter(tree.loops(call)), None)
        if not isinstance(loop, ast.While):
            continue
        changes = [each for each in find(loop, ast.AugAssign) if isinstance(each.op, ast.BitAnd | ast.BitXor)]
        if name_of(loop.test) not in {name_of(change.target) for change in changes} - {""}:
            continue
        if any(_meets_entry(argument, names_in(loop, ast.Store)) for argument in call.args):
            yield Technique.GRAPH, call  # It grows a clique.
            continue
        yield Technique.BACKTRACKING, call
        passed_on = set(map(name_of, call.args))
        for change in changes:
            for_each_rule = tree.loops(change)[0] is not loop
            if (
                for_each_rule
                and isinstance(change.value, ast.UnaryOp)
                and name_of(change.target) in passed_on
            ):
                yield Technique.PROPAGATION, change


def _prunes(tree: Tree, call: ast.Call, loop: ast.For, function: ast.FunctionDef) -> bool:
    """Whether there is a second early return, a test before the call, or a filter on the values."""
    exits = [each for each in function.body if isinstance(each, ast.If) and find(each, ast.Return)]
    tests = [each.test for each in find(loop, ast.If) if each.lineno <= call.lineno]
    tests += [each.values[0] for each in tree.around(call, ast.BoolOp)]
    tests += [test for each in find(function, ast.comprehension) for test in each.ifs if find(test, ast.Call)]
    return len(exits) > 1 or bool(find(loop, ast.Continue)) or any(call not in ast.walk(t) for t in tests)


def _meets_entry(root: ast.AST, indexes: set[str]) -> bool:
    """Whether something is intersected with a table's entry at one of these indexes."""
    operands = [each.right for each in find(root, ast.BinOp) if isinstance(each.op, ast.BitAnd)]
    operands += [arg for call in find(root, ast.Call) if name_of(call) == "intersection" for arg in call.args]
    tests = [test for each in find(root, ast.comprehension) for test in each.ifs]
    operands += [
        t.comparators[0] for t in tests if isinstance(t, ast.Compare) and isinstance(t.ops[0], ast.In)
    ]
    return any(isinstance(each, ast.Subscript) and name_of(each.slice) in indexes for each in operands)


def _is_copy(node: ast.AST) -> bool:
    match node:
        case ast.Dict(keys=[None, *_]) | ast.DictComp() | ast.Subscript(slice=ast.Slice()):
            return True
        case ast.BinOp(op=ast.Add(), right=ast.List() | ast.Tuple()):
            return True
    return isinstance(node, ast.Call) and name_of(node) in ("copy", "deepcopy", "dict")


def _stack_search(tree: Tree) -> _Found:
    """A stack that takes tested copies of a state. A worklist takes only names, and so is not a search."""
    for call in tree.calls:
        match call:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=stack), attr="append"), args=[pushed]):
                parts = pushed.elts if isinstance(pushed, ast.Tuple) else [pushed]
                drained = any(name_of(loop.test) == stack for loop in tree.around(call, ast.While))
                if drained and tree.around(call, ast.If) and any(_is_copy(tree.value(p)) for p in parts):
                    yield Technique.BACKTRACKING, call


def _random_search(tree: Tree) -> _Found:
    """Local search changes one chosen entry of a random assignment. Sampling only draws whole ones."""
    draws = set(_library_calls(tree, _DRAWS))
    starts = [
        (target, value)
        for target, value in tree.assignments
        if isinstance(value, ast.DictComp | ast.ListComp) and draws.intersection(ast.walk(value))
        if not (isinstance(value, ast.ListComp) and name_of(value.elt) == "random")  # Real numbers.
    ]
    states = {name_of(target) for target, _ in starts}
    changes = [t for t, _ in tree.assignments if isinstance(t, ast.Subscript) and name_of(t.value) in states]
    for change in changes:
        in_turn = any(names_in(change.slice) & names_in(loop.target) for loop in tree.around(change, ast.For))
        if tree.loops(change) and not in_turn:
            yield Technique.LOCAL_SEARCH, change
    if len(starts) == len(draws) == 1 and tree.loops(starts[0][1]) and not changes:
        yield Technique.SAMPLING, starts[0][1]


def _updates(tree: Tree) -> Iterator[tuple[ast.expr, str, str]]:
    """Each write to a table's entry, in order: its place, the table's name and the kind of change."""
    writes: list[tuple[ast.expr, str]] = []
    for node in ast.walk(tree.root):
        match node:
            case ast.Call(func=ast.Attribute(value=entry, attr=method)) if method in _SHRINKS:
                writes.append((entry, "shrink"))
            case ast.Call(func=ast.Attribute(value=entry, attr="add" | "append" | "update")):
                writes.append((entry, "grow"))
            case ast.AugAssign(entry, ast.BitOr()):
                writes.append((entry, "grow"))
            case ast.AugAssign(entry, ast.Add()) | ast.AugAssign(entry, value=ast.Constant()):
                writes.append((entry, "count"))
            case ast.AugAssign(entry, ast.BitAnd() | ast.Sub()):
                writes.append((entry, "shrink"))
    for target, value in tree.assignments:
        if isinstance(target, ast.Subscript):
            writes.append((target, "shrink" if _is_subset(tree, tree.value(value)) else "set"))
    for place, change in sorted(writes, key=lambda write: write[0].lineno):
        entry = tree.value(place)
        if isinstance(entry, ast.Subscript):
            yield place, name_of(entry.value), change


def _is_subset(tree: Tree, node: ast.expr) -> bool:
    """Whether it is part of a table's entry: a difference, an intersection or a filtered copy."""
    match node:
        case ast.BinOp(whole, ast.BitAnd() | ast.Sub(), right) if not isinstance(right, ast.Constant):
            return isinstance(tree.value(whole), ast.Subscript)
        case ast.ListComp(ast.Name(), [over]) | ast.SetComp(ast.Name(), [over]) if over.ifs:
            return isinstance(tree.value(over.iter), ast.Subscript)
    return False


def _propagation(tree: Tree) -> _Found:
    """Domains that shrink again and again, as against one pass that sets them up."""
    counted = [loop for loop in find(tree.root, ast.For) if name_of(loop.iter) == "range"]
    rounds: set[ast.AST] = {loop for loop in counted if not names_in(loop.target) & names_in(loop, ast.Load)}
    rounds.update(find(tree.root, ast.While))
    repeated = tree.reached_from([*tree.recursive, *rounds])
    updates = list(_updates(tree))
    not_domains = {table for _, table, change in updates if change == "count"}
    grown = set()  # What shrinks these later in the same function only undoes that.
    for place, table, change in updates:
        scope = tree.scope(place)
        if scope not in repeated and rounds.isdisjoint(tree.loops(place)):
            if change == "grow":
                not_domains.add(table)  # A graph is being built.
        elif change == "grow":
            grown.add((scope, table))
        elif change == "shrink" and table not in not_domains and (scope, table) not in grown:
            yield Technique.PROPAGATION, place


def _graph_analysis(tree: Tree) -> _Found:
    """Union-find, a test of every pair in a group, or a walk over neighbours."""
    pairs = set(_library_calls(tree, {"combinations"}))
    narrowed = [place for place, _, change in _updates(tree) if change == "shrink"]
    narrowing_loops = {loop for place in narrowed for loop in tree.loops(place)}
    narrowing_functions = {tree.scope(place) for place in narrowed}
    for node in ast.walk(tree.root):
        match node:
            case ast.Compare(ast.Subscript(slice=ast.Name(index)), [ast.NotEq() | ast.Eq()], [ast.Name(own)]):
                if index == own:
                    yield Technique.GRAPH, node
            case ast.Call(ast.Name("all"), [ast.GeneratorExp(ast.Compare(ops=[ast.In()]), [over])]):
                if over.iter in pairs:
                    yield Technique.GRAPH, node
            case ast.For(ast.Name(), ast.Name(queue)) if _extends(node, queue):
                # A propagator's worklist grows as it is walked too, but it narrows entries.
                if node not in narrowing_loops and narrowing_functions.isdisjoint(tree.reached_from([node])):
                    yield Technique.GRAPH, node
            case ast.For(ast.Name(neighbour), ast.Subscript() | ast.BinOp(ast.Subscript(), ast.Sub())) if (
                tree.around(node, ast.While)
            ):
                # It marks and queues each neighbour. A propagator would also read or write its entry.
                given = {name_of(c) for c in find(node, ast.Call) if neighbour in map(name_of, c.args)}
                queues = {"append"} < given <= {"append", "add", "remove", "discard"}
                if queues and find(node, ast.Subscript) == find(node.iter, ast.Subscript):
                    yield Technique.GRAPH, node


def _extends(loop: ast.AST, name: str) -> bool:
    """Whether it adds to this list anything but copies of a state, which would make it a search."""
    added = [each.value for each in find(loop, ast.AugAssign) if name_of(each.target) == name]
    for call in find(loop, ast.Call):
        match call.func:
            case ast.Attribute(value=ast.Name(id=owner), attr="append" | "extend") if owner == name:
                added += call.args
    return bool(added) and not any(_is_copy(node) for each in added for node in ast.walk(each))


def _unexplained(tree: Tree, found: list[tuple[Technique, ast.AST]]) -> Iterator[ast.AST]:
    """Code that no rule accounts for, and that might hide a further technique."""
    used = {technique for technique, _ in found}
    explained: set[ast.AST] = set()  # The loops and functions around what was recognised.
    for technique, node in found:
        if technique is not Technique.PROPAGATION:  # The loop around that may be a search.
            explained.update(tree.loops(node), tree.around(node, ast.FunctionDef)[:1])
    helpers = tree.reached_from(explained)
    yield from (function for function in tree.recursive if function not in explained)
    for node in ast.walk(tree.root):
        match node:
            case ast.alias(name=str(module)) | ast.ImportFrom(module=str(module)):
                if module.partition(".")[0] in _SOLVER_LIBRARIES:
                    yield node
            case ast.AugAssign(op=ast.BitXor()) | ast.BinOp(op=ast.BitXor()):
                if not used and len(tree.loops(node)) > 1:  # It may be Gaussian elimination.
                    yield node
            case ast.While(test=test) if node not in explained:
                worklist = isinstance(test, ast.Name) and not any(map(_is_copy, ast.walk(node)))
                if not (Technique.PROPAGATION in used and (worklist or tree.scope(node) in helpers)):
                    yield node
    if not used & RANDOMISED:
        yield from (draw for draw in _library_calls(tree, _DRAWS) if tree.scope(draw) not in helpers)
    if not used:
        yield from _library_calls(tree, {"permutations", "combinations"})
    if Technique.BACKTRACKING in used and Technique.PROPAGATION not in used:
        # A further loop that writes to a table, or a set difference, may be forward checking.
        suspects = [place for place, _, _ in _updates(tree) if not explained.issuperset(tree.loops(place))]
        suspects += [op for op in find(tree.root, ast.BinOp) if isinstance(op.right, ast.Set | ast.UnaryOp)]
        yield from (node for node in suspects if tree.scope(node) in helpers)
