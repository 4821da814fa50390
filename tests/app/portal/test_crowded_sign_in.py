from concurrent.futures import ThreadPoolExecutor
from threading import Event, Semaphore

from noria.portal.pages import visits
from noria_pipelines.accounts import sessions

# More than the portal has threads.
CROWD = 45


def test_a_crowd_that_signs_in_leaves_threads_for_everyone_else(portal, monkeypatch):
    arrived, hashed = Semaphore(0), Event()
    monkeypatch.setattr(visits, "require_own_origin", lambda *_: arrived.release())
    monkeypatch.setattr(sessions, "sign_in", lambda *_: str(hashed.wait(60)))
    browser = portal.browser()
    with ThreadPoolExecutor(CROWD) as crowd:
        answers = [crowd.submit(browser.post, "/sign-in", follow_redirects=False) for _ in range(CROWD)]
        assert all(arrived.acquire(timeout=60) for _ in answers)
        assert portal.owner.get("/api/v1/workspaces").status_code == 200
        assert not any(answer.done() for answer in answers)
        hashed.set()
    assert {answer.result().status_code for answer in answers} == {303}
