import pytest

from gamestate.saves import page_reader


@pytest.fixture
def decoded_pages(monkeypatch):
    """Counts the pages of a template of which any part has been decoded."""
    parts, decoded, pages_made = [], page_reader.decoded, []
    start = page_reader.PageReader.__init__
    monkeypatch.setattr(page_reader, "decoded", lambda data, kind: parts.append(data) or decoded(data, kind))
    monkeypatch.setattr(
        page_reader.PageReader, "__init__", lambda *given: pages_made.append(given[1]) or start(*given)
    )

    def count(template):
        read = set(map(id, parts))
        pages = [page for page in pages_made if page.header.template == template]
        assert pages and read
        return sum(not read.isdisjoint(map(id, (page.rows, page.ranks, page.columns))) for page in pages)

    return count
