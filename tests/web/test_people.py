"""Who a decision is recorded under."""

import httpx2
import pytest

from printroom import Collection
from tests.drawing import save
from tests.serving import serving


@pytest.fixture
def collection(run, tmp_path):
    made = Collection()
    made.index(save(tmp_path / "pictures/one.png"), models=False)
    return made


def test_a_link_names_its_holder_until_it_is_revoked(collection, run):
    with serving(collection.folder, token="owner") as url, httpx2.Client(base_url=url) as client:
        client.get(run("people", "add", "curator", "--base", url).stdout.strip())
        batch = client.post("/api/labels", json={"label": "dove", "who": "someone else"}).json()["batch"]
        intern = {"authorization": f"Bearer {collection.people.add('intern')}"}
        httpx2.post(f"{url}/api/decisions/undo", json={"batches": [batch]}, headers=intern).raise_for_status()
        assert [(one.who, one.undone["who"]) for one in collection.decisions.history()] == [("curator", "intern")]
        run("people", "revoke", "curator")
        assert client.get("/api/search").status_code == 401
        assert "no longer works" in client.get("/", headers={"accept": "text/html"}).text
        assert "curator" not in run("people", "list").stdout


@pytest.mark.parametrize(("proxy", "status"), [("127.0.0.1", 200), ("192.0.2.0/24", 401)])
def test_only_a_trusted_proxy_may_name_the_person(collection, proxy, status):
    with serving(collection.folder, "--user-header", "X-User", "--proxy", proxy) as url:
        answer = httpx2.get(
            f"{url}/api/collection", headers={"x-user": "régie".encode(), "x-forwarded-for": "192.0.2.1"}
        )
        assert (answer.status_code, answer.json().get("who", "régie")) == (status, "régie")
        assert httpx2.get(f"{url}/api/collection").status_code == 401
