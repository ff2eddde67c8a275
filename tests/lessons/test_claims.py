from playwright.sync_api import expect

from tests.lessons.browser import write_notebook

CELL = "from mossae_lab.labs.claims import TrialLab\nTrialLab(n_train=60)"


def test_a_click_puts_a_claim_on_trial(server):
    with server.open(write_notebook(server.folder / "trial.ipynb", CELL).name) as notebook:
        lab = notebook.run_all().lab()
        line = lab.panel("claim_list").get_by_role("button", name="ELM beats SVM")
        expect(line).to_have_text("ELM beats SVM")
        line.click()
        expect(line).to_contain_text("?", timeout=60_000)
        expect(lab.panel("claim")).to_contain_text("The ELM beats the SVM.")
        expect(lab.panel("claim")).to_contain_text("no clear difference")
