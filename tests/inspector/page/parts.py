"""Parts of the page, and what a user does with them."""

from playwright.sync_api import expect


def chosen(page):
    return page.locator("#record .title")


def button(page, name):
    return page.locator("#events").get_by_role("button", name=name)


def idle(page):
    page.wait_for_function("() => document.body.ariaBusy === 'false'")


def at_step(page, step, length=None):
    expect(page.locator("#position")).to_have_text(f"step {step} of {step if length is None else length}")
    idle(page)


def choose(page, address):
    page.evaluate("address => location.hash = encodeURIComponent(address)", str(address))
    expect(chosen(page)).to_have_attribute("title", str(address))
    idle(page)


def all_in_sight(locator):
    """No part of any of them is scrolled or clipped away."""
    assert locator.count()
    for one in locator.all():
        expect(one).to_be_in_viewport(ratio=0.99)
