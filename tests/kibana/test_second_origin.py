"""A page at another origin, marked up as Kibana's URL formatter does it, shows thumbnails and links to works."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.serving import serving

TOKEN = "a-token-of-some-length-0123456789"


@pytest.fixture
def show(catalogued, kibana, browser):
    """Opens the first row of the saved search at the stand-in's origin, under a host name of another site."""
    context = browser.new_context()

    def page_for(base):
        made = catalogued.objects(base)
        formats = json.loads(made[0]["attributes"]["fieldFormatMap"])
        (hit,) = catalogued.client.search(index=catalogued.name, size=1, fields=["*"], sort="year")["hits"]["hits"]
        picture, link = (
            formats[field]["params"]["urlTemplate"].replace("{{value}}", quote(hit["fields"][field][0]))
            for field in made[1]["attributes"]["columns"][:2]
        )
        assert TOKEN not in json.dumps(made)
        kibana.page = f'<img src="{picture}"><a href="{link}" target="_blank" rel="noopener noreferrer">Open</a>'
        page = context.new_page()
        page.goto(kibana.url.replace("127.0.0.1", "localhost"))
        return page

    yield page_for
    context.close()


def picture_width(page):
    return page.locator("img").evaluate("picture => picture.naturalWidth")


def follow_link(page):
    with page.context.expect_page() as opened:
        page.get_by_role("link").click()
    return opened.value


def test_the_thumbnail_loads_and_the_link_opens_the_work(catalogued, show):
    with serving(catalogued.folder) as base:
        page = show(base)
        assert picture_width(page) > 0
        expect(follow_link(page).get_by_role("heading", name="Plate 0").first).to_be_visible()


def test_with_a_token_the_thumbnail_loads_for_all_and_the_work_for_those_signed_in(catalogued, show, monkeypatch):
    with serving(catalogued.folder, token=TOKEN) as base:
        assert picture_width(show(base)) == 0  # installed without the token

        monkeypatch.setenv("PRINTROOM_TOKEN", TOKEN)
        page = show(base)
        assert picture_width(page) > 0
        assert page.request.get(page.get_by_role("link").get_attribute("href")).status == 401

        page.context.new_page().goto(f"{base}/?token={TOKEN}")
        expect(follow_link(page).get_by_role("heading", name="Plate 0").first).to_be_visible()
