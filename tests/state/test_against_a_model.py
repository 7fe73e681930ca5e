"""Random commands, run on a world and on plain dicts."""

import copy

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import gamestate as gs
from gamestate import (
    Carried,
    Placed,
    SetAside,
    Symbol,
    diff,
    dumps,
    from_json,
    loads,
    patch,
    same,
    thaw,
    to_json,
)
from tests.house import ADA, house, values

index = st.integers(0, 1000)
templates = st.sampled_from(["lamp", "lamp(red)", "key", "person", "room"])
names = st.sampled_from(["on", "open", "x"])


def holder(where):
    return getattr(where, "at", None) or getattr(where, "by", None)


class Model:
    def __init__(self, world):
        self.templates = thaw(world.templates)
        self.template = {id: world[id].template for id in world}
        self.own = {id: thaw(world.own_settings(id)) for id in world}
        self.ways = {id: {way.dir: way for way in place.ways} for id, place in world.places.items()}
        arrived = [id for outer in world for id in world.contents(outer)]
        self.where = {id: world[id].where for id in arrived}  # in order of arrival
        self.used = set(self.template)

    def defaults(self, id):
        template = self.template[id]
        return self.templates[template.split("(")[0]] | self.templates[template]

    def settings(self, id):
        return dict(sorted((self.defaults(id) | self.own[id]).items()))

    def set(self, id, name, value):
        self.own[id][name] = value

    def chain(self, id):
        while id is not None:
            yield id
            id = holder(self.where.get(id))

    def may_hold(self, where):
        return not isinstance(where, Carried) or (
            where.by in self.where and self.template[where.by] == "person"
        )

    def mint(self, owner, kind):
        numbers = [
            id.name for id in self.used if (id.owner, id.kind) == (owner, kind) and type(id.name) is int
        ]
        return owner.child(kind, max(numbers, default=0) + 1)

    def add(self, id, template):
        assert id not in self.used
        self.used.add(id)
        self.template[id], self.own[id] = template, {}

    def agrees(self, world):
        assert list(world) == sorted(self.template)
        assert list(world.places) == sorted(self.ways) and len(world.places) == len(self.ways)
        assert len(world.instances) == len(self.where)
        assert world.set_aside == [id for id, where in self.where.items() if where == SetAside()]
        for id, template in self.template.items():
            record = world[id]
            assert record.template == template and same(thaw(record.settings), self.settings(id))
            assert same(thaw(world.own_settings(id)), dict(sorted(self.own[id].items())))
            held = [inner for inner, where in self.where.items() if holder(where) == id]
            assert world.contents(id) == held
            if id in self.ways:
                assert {way.dir: way for way in record.ways} == self.ways[id]
                inner = sorted(place for place in self.ways if place.owner == id)
                assert record.owns == inner + [thing for thing in held if self.template[thing] != "person"]
                assert world.under(id) == sorted(other for other in self.template if other.is_within(id))
            else:
                assert record.where == self.where[id]
                assert world.place_of(id) == next((at for at in self.chain(id) if at in self.ways), None)
        assert world.find("lamp") == sorted(
            id for id, name in self.template.items() if name.startswith("lamp")
        )


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = house()
        self.model = Model(self.world)
        self.past = []

    def pick(self, ids, at):
        return list(ids)[at % len(ids)]

    def where(self, how, at):
        return SetAside() if how is SetAside else how(self.pick(self.model.template, at))

    def run(self, command, allowed=True):
        if allowed:
            self.world = self.world.apply(command)
        else:
            with pytest.raises(gs.WorldError):
                self.world.apply(command)
        return allowed

    @rule(
        template=templates, how=st.sampled_from([Placed, Placed, Carried]), at=index, times=st.integers(1, 6)
    )
    def make(self, template, how, at, times):
        where = self.where(how, at)
        for _ in range(times):
            if self.run(gs.Make(template, where), self.model.may_hold(where)):
                id = self.model.mint(holder(where), template.split("(")[0])
                self.model.add(id, template)
                self.model.where[id] = where

    @rule(at=index)
    def make_place(self, at):
        id = self.model.mint(self.pick(self.model.ways, at), "room")
        self.run(gs.MakePlace(id, "room"))
        self.model.add(id, "room")
        self.model.ways[id] = {}

    @rule(at=index)
    def make_a_used_id(self, at):
        self.run(gs.MakePlace(self.pick(sorted(self.model.used), at), "room"), allowed=False)

    @rule(what=index, how=st.sampled_from([Placed, Placed, Carried, SetAside]), at=index)
    def move(self, what, how, at):
        model, where = self.model, self.where(how, at)
        id, outward = self.pick(model.where, what), list(model.chain(holder(where)))
        strands_friend = id in model.chain(ADA) and not any(outer in model.ways for outer in outward)
        if self.run(gs.Move(id, where), model.may_hold(where) and id not in outward and not strands_friend):
            del model.where[id]
            model.where[id] = where

    @rule(at=index)
    def go(self, at):
        place = self.pick(self.model.template, at)
        if self.run(gs.Go(place), place in self.model.ways):
            del self.model.where[ADA]
            self.model.where[ADA] = Placed(place)

    @rule(at=index)
    def remove(self, at):
        model = self.model
        id = self.pick(model.template, at)
        full = id in map(holder, model.where.values())
        full |= id in model.ways and any(place != id and place.is_within(id) for place in model.ways)
        if self.run(gs.Remove(id), not full and id != ADA):
            for table in (model.template, model.own, model.ways, model.where):
                table.pop(id, None)

    @rule(at=index, name=names, value=values)
    def set(self, at, name, value):
        id = self.pick(self.model.template, at)
        self.run(gs.Set(id, name, value))
        self.model.set(id, name, value)

    @rule(at=index, name=names)
    def unset(self, at, name):
        id = self.pick(self.model.template, at)
        self.run(gs.Unset(id, name))
        self.model.own[id].pop(name, None)

    @rule(at=index)
    def flip(self, at):
        id = self.pick(self.model.template, at)
        on = self.model.settings(id).get("on")
        if self.run(gs.Flip(id), isinstance(on, bool)):
            self.model.set(id, "on", not on)

    @rule(at=index, open=st.booleans())
    def swing(self, at, open):
        id = self.pick(self.model.template, at)
        self.run(gs.Swing(id, open))
        self.model.set(id, "open", open)

    @rule(
        at=index,
        dir=st.sampled_from(["N", "W", "in"]),
        to=index,
        barrier=st.sampled_from([None, gs.Door, gs.Shut]),
    )
    def set_way(self, at, dir, to, barrier):
        place, via = self.pick(self.model.ways, at), barrier(ADA) if barrier else gs.Open()
        target = self.pick([None, Symbol("nowhere"), *self.model.ways], to)
        self.run(gs.SetWay(place, dir, target, via))
        self.model.ways[place].pop(dir, None)
        if target:
            self.model.ways[place][dir] = gs.Way(dir, target, via)

    @rule(template=templates, defaults=st.dictionaries(names, values, max_size=2))
    def define(self, template, defaults):
        self.run(gs.Define(template, defaults))
        self.model.templates[template] = defaults

    @rule(at=index, template=templates)
    def retemplate(self, at, template):
        id = self.pick(self.model.template, at)
        needs_person = id == ADA or Carried(id) in self.model.where.values()
        if self.run(gs.Retemplate(id, template), template == "person" or not needs_person):
            self.model.template[id] = template

    @rule(ms=st.integers(0, 2))
    def wait(self, ms):
        self.world = self.world.apply(gs.Wait(ms), gs.Say("later"))

    @rule(form=st.sampled_from([(dumps, loads), (to_json, from_json)]))
    def reload(self, form):
        loaded = form[1](form[0](self.world))
        assert form[1](form[0](self.world)) == self.world
        assert loads(dumps(self.world)).key() == self.world.key() and dumps(
            from_json(to_json(self.world))
        ) == dumps(self.world)
        self.world = loaded

    @rule(at=index)
    def go_back(self, at):
        self.world, model, _ = self.pick(self.past, at)
        self.model = copy.deepcopy(model)

    @rule(at=index)
    def patch_to_and_from(self, at):
        other = self.pick(self.past, at)[0]
        for a, b in ((self.world, other), (other, self.world)):
            assert dumps(patch(a, diff(a, b))) == dumps(patch(loads(dumps(a)), diff(a, b))) == dumps(b)
            assert diff(a, b) == diff(loads(dumps(a)), b)
            assert (a == b) == (dumps(a) == dumps(b))
        self.world = patch(other, diff(other, self.world))

    @invariant()
    def is_sound(self):
        self.model.agrees(self.world)
        assert self.world.check() == []
        self.past.append((self.world, copy.deepcopy(self.model), dumps(self.world)))
        assert all(dumps(world) == data for world, _, data in self.past)

    def teardown(self):
        for world, model, _ in self.past[::5]:
            model.agrees(world)


TestMachine = Machine.TestCase
TestMachine.settings = settings(max_examples=40, stateful_step_count=40)
