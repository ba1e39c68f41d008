"""The HTML report, in Chromium."""

from tests.support.dumps import MS, block, execute, odd_names_block, timed_runs
from tests.support.exports import with_record
from tests.support.models import model


def names(page, table="operators"):
    return page.locator(f"#{table} tbody td:first-child").all_text_contents()


def runs(softmax=2):
    return timed_runs(
        [
            [
                ("conv", (40 if run == 7 else 4) * MS),
                ("add", MS // 4),
                ("add", MS // 4),
                ("softmax", softmax * MS),
            ]
            for run in range(10)
        ]
    )


def test_sort_and_search_by_mouse_and_keyboard(open_page, write):
    page = open_page(write(*runs()))
    assert names(page) == ["conv", "softmax", "add"]
    page.get_by_role("button", name="Calls/run").click()
    assert names(page)[0] == "add"
    page.locator("#operators").get_by_role("button", name="Operator").press("Enter")
    assert names(page) == ["add", "conv", "softmax"]
    page.keyboard.press("/")
    page.keyboard.type("SOFT")
    assert names(page) == ["softmax"]


def test_pick_a_run_and_zoom(open_page, write):
    page = open_page(write(*runs()))
    plot, flame = page.locator("#latency"), page.locator("#flame")
    plot.click(position={"x": 64 + 0.75 * (plot.bounding_box()["width"] - 78), "y": 18})
    assert page.inner_text("#flame-title") == "Run 7: 42.5 ms"
    plot.press("ArrowRight")
    assert page.inner_text("#flame-title") == "Run 8: 6.50 ms"
    whole = flame.screenshot()
    flame.press("+")
    assert page.inner_text("#flame-range") == "Showing 3.25 ms from 1.63 ms."
    assert flame.screenshot() != whole
    flame.press("0")
    flame.click(position={"x": flame.bounding_box()["width"] - 30, "y": 74})
    assert page.inner_text("#flame-detail").startswith("softmax, instruction 3: 2.00 ms")
    assert page.inner_text("#flame-range").startswith("Showing 2.20 ms")


def test_odd_names_stay_text(open_page, write):
    page = open_page(write({**odd_names_block(), "name": "<!--<script>"}))
    assert {"</script><b>x</b>", "=1+1", "\\u001b[31mred", "bad\ufffdbyte", "畳み込み"} < set(
        names(page)
    )
    assert page.locator("b").count() == 0


def test_two_dumps_show_their_diff_in_light_and_dark(open_page, write):
    page = open_page(write(*runs(), name="before"), write(*runs(softmax=3), name="after"))
    assert "6.50 ms → 7.50 ms +15.4%, slower" in page.inner_text("#diff-latency")
    assert names(page, "diff-table")[0] == "softmax"
    page.select_option("#dump", "before.etdp")
    assert "6.50 ms" in page.inner_text("#figures")
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_a_large_dump_says_what_was_left_out_and_keeps_the_slowest(open_page, write):
    page = open_page(
        write(*timed_runs([[("op", MS * (9 if run == 23_457 else 1))] for run in range(30_000)]))
    )
    assert "of 30,000 runs are plotted" in page.inner_text("#left-out")
    page.click("#slowest")
    assert page.inner_text("#flame-title") == "Run 23457: 9.00 ms"


def test_dumps_without_detail_or_without_runs_open(open_page, write):
    assert "without operator detail" in open_page(write(block(execute(0, 5)))).inner_text(
        "#flame-title"
    )
    assert open_page(write(block())).inner_text("#subtitle").startswith("0 runs")


def test_each_method_has_its_own_table_and_notes(open_page, write):
    page = open_page(write(*runs(), *timed_runs([[("embed", MS)]] * 5)))
    assert page.locator("#label option").all_text_contents() == ["method 1", "method 2"]
    assert "1 run stalled, losing 36.0 ms in conv" in page.locator("#notes").text_content()
    page.select_option("#label", index=1)
    assert names(page) == ["embed"]
    assert "stalled" not in page.locator("#notes").text_content()


def test_the_accuracy_page_names_the_culprit_and_shows_error_beside_time(open_page):
    page = open_page(*with_record(model("mlp_poisoned")), command=("accuracy", "--html"), status=1)
    assert "The culprit is" in page.locator("#accuracy-verdict").text_content()
    assert {"Own SNR", "Time"} <= set(page.locator("#accuracy-table th").all_text_contents())
    assert "sqrt" in page.locator("#accuracy-table tbody").text_content()
