import copy
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbols import Call, Num, Symbol, SymbolError, Text, parse_sym, print_sym
from symbols.syntax import MAX_DEPTH, MAX_DIGITS, MAX_LENGTH
from tests.house import symbols


def tree(symbol):
    match symbol:
        case Call(head, arg):
            return tree(head), tree(arg)
        case Text(value) | Num(value):
            return value


trees = st.recursive(st.text() | st.integers(), lambda inner: st.tuples(inner, inner), max_leaves=12)


def build(shape):
    if isinstance(shape, tuple):
        return Call(*map(build, shape))
    return Text(shape) if isinstance(shape, str) else Num(shape)


@given(trees, st.sampled_from(["plain", "fumola"]))
def test_any_tree_prints_and_parses_back(shape, style):
    symbol = build(shape)
    parsed = parse_sym(print_sym(symbol, style=style))
    assert parsed == symbol and hash(parsed) == hash(symbol)
    assert tree(parsed) == shape
    assert pickle.loads(pickle.dumps(symbol)) == copy.deepcopy(symbol) == symbol


@settings(max_examples=1000)
@given(st.text() | st.text('ab1-_(). `"\\é\n\ud800', max_size=14))
def test_any_text_parses_to_a_fixed_point_or_names_a_column(text):
    try:
        printed = print_sym(parse_sym(text))
    except SymbolError as error:
        assert 1 <= error.column <= len(text) + 1
    else:
        assert print_sym(parse_sym(printed)) == printed


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        (" a ( b ) ( c ) ", "a(b)(c)"),
        ("room(3).lever(L)", "room(3)(lever(L))"),
        ("house(1).hatch", "house(1)(hatch)"),
        ("w(s).square(E4)(castle(N))", "w(s)(square(E4))(castle(N))"),
        ("`world(`start)(`room(3))", "world(start)(room(3))"),
        ("world(Zoë)", 'world("Zoë")'),
        ('"a"("3")(007)(-0)', 'a("3")(7)(0)'),
    ],
)
def test_the_parser_takes_what_people_type(typed, printed):
    assert print_sym(parse_sym(typed)) == printed


@pytest.mark.parametrize(
    ("text", "column"),
    [("", 1), ("a(", 3), ("a()", 3), ("a(b", 4), ("a)", 2), ("1.5", 3), ("a b", 3), ('a("x', 3)],
)
def test_an_error_gives_the_column_and_what_was_expected(text, column):
    with pytest.raises(SymbolError, match=f"column {column} .*expected") as raised:
        parse_sym(text)
    assert raised.value.column == column


@pytest.mark.parametrize(
    "make",
    [
        lambda: Num(True),
        lambda: Num(1.5),
        lambda: Num(10**MAX_DIGITS),
        lambda: Text(3),
        lambda: Text("\ud83d"),
        lambda: Text("a" * (MAX_LENGTH + 1)),
        lambda: Call("a", Text("b")),
        lambda: parse_sym(None),
        lambda: parse_sym("9" * 5000),
        lambda: parse_sym("a" + "(b)" * MAX_LENGTH),
        lambda: parse_sym("a(" * (MAX_DEPTH + 1) + "a" + ")" * (MAX_DEPTH + 1)),
        lambda: parse_sym("a" + ".a(a" * MAX_DEPTH + ")" * MAX_DEPTH),
        lambda: Call(Text("a"), parse_sym("a(" * MAX_DEPTH + "a" + ")" * MAX_DEPTH)),
    ],
)
def test_what_is_no_symbol_or_is_past_a_limit_is_refused(make):
    with pytest.raises(SymbolError):
        make()


def test_a_name_is_neither_a_number_nor_a_str():
    assert Text("3") != Num(3) and Text("a") != "a"


def test_numbers_sort_by_value_and_names_by_text():
    ordered = ["a(-10)", "a(-9)", "a(0)", "a(9)", "a(9)(b)", "a(10)", "a(b)", 'a("b c")', "a(c)", "aa"]
    assert [str(symbol) for symbol in sorted(map(Symbol, reversed(ordered)))] == ordered


@given(symbols, symbols, symbols)
def test_the_order_is_total_and_keeps_an_owner_with_what_it_owns(a, b, c):
    assert (a < b) + (a == b) + (a > b) == 1
    assert a < Call(a, c)
    assert not a < b < Call(a, c) or b.is_within(a)


@given(symbols, symbols, st.text(max_size=4), st.text(max_size=4) | st.integers() | st.none())
def test_a_child_knows_its_owner_kind_and_name(head, arg, kind, name):
    owner = Call(head, arg)
    child = owner.child(kind, name)
    assert (child.owner, child.kind, child.name) == (owner, kind, name)
    assert child.is_within(owner) and child.is_within(child) and not owner.is_within(child)


def test_a_root_has_a_kind_and_a_name_but_no_owner():
    root = Symbol("world(start)")
    assert (root.owner, root.kind, root.name) == (None, "world", "start")
    assert not Symbol("room(10)").is_within("room(1)") and not Symbol("rooms").is_within("room")


@given(symbols)
def test_a_symbol_parses_as_itself(symbol):
    assert parse_sym(symbol) == Symbol(symbol) == symbol


@pytest.mark.parametrize(
    "text", ["a" * (MAX_LENGTH + 1), "é" * MAX_LENGTH, "a" + ".b" * (MAX_LENGTH // 2)], ids=range(3)
)
def test_a_text_past_the_limit_gives_a_column_too(text):
    with pytest.raises(SymbolError, match=r"column .* at most") as caught:
        parse_sym(text)
    assert 0 < caught.value.column <= len(text)


@given(trees)
def test_a_symbol_cannot_be_changed(symbol):
    for change in (lambda: setattr(symbol, "printed", "other"), lambda: delattr(symbol, "printed")):
        with pytest.raises(AttributeError):
            change()


@pytest.mark.parametrize("keyword", ["switch", "object", "actor", "label", "true", "type", "_"])
def test_fumolas_keywords_are_quoted(keyword):
    symbol = parse_sym(f'{keyword}({keyword}s("a {keyword}"))')
    printed = print_sym(symbol, style="fumola")
    assert printed == f'`"{keyword}"(`{keyword}s(`"a {keyword}"))' and parse_sym(printed) == symbol
