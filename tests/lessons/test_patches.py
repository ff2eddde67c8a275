from playwright.sync_api import expect

from tests.lessons.browser import write_notebook


def test_pointing_and_choosing_change_the_matches(server):
    source = "from mossae_lab.labs.patches import ResponseLab\nResponseLab(n_train=200)"
    write_notebook(server.folder / "responses.ipynb", source)
    with server.open("responses.ipynb") as notebook:
        lab = notebook.run_all().lab()
        matches = lab.panel("like2").locator("img")
        image, others = (lab.panel(name).locator("img") for name in ("image", "choose"))
        for act in (image.hover, others.click):
            before = matches.get_attribute("src")
            act(position={"x": 90, "y": 30})
            expect(matches).not_to_have_attribute("src", before)
        assert not notebook.script_errors
