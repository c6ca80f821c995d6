import httpx

from tests.support.distributions import git_url, installed_from


def test_an_install_from_a_git_url_judges_recalls_and_erases(tmp_path):
    site = installed_from(git_url, tmp_path)
    try:
        admin = site.start().client("ops", role="admin")
        admin.admit("Ines Duarte lives in Porto.", evidence="I live in Porto.", speaker="Ines Duarte")
        assert admin.post("/recall", query="Where does Ines Duarte live?").json()["results"]
        assert admin.post("/erasures", subject="Ines Duarte").json()["certificate"]
        assert 'type="password"' in httpx.get(site.url, follow_redirects=True).text
        site.run("verify", "--deep")
    finally:
        site.kill()
