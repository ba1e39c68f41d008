"""The page's answer, and its views of layers, in Chromium."""

import json

import pytest
import torch
from torch import nn

from tests.models.export import save
from tests.support.dumps import MS, block, delegate, execute, span, timed_runs
from tests.support.models import model, with_layers
from tests.support.programs import ROOT, etfast, etfast_json, notes

RESNET = "resnet_xnnpack"
HOSTILE = "</script><img src=x onerror=alert(1)>\u202e"
SHOWN = HOSTILE.replace("\u202e", "\\u202e")


def cells(page, selector):
    return [text.strip() for text in page.locator(selector).all_text_contents()]


def choose(page, tabs, name):
    page.locator(tabs).get_by_role("button", name=name, exact=True).click()


@pytest.fixture(scope="module")
def resnet(tmp_path_factory):
    dump = tmp_path_factory.mktemp("resnet") / "run.etdp"
    etfast("run", model(RESNET), "--runs", 12, "--threads", 1, "-o", dump)
    return dump


def test_it_leads_with_the_context_the_slowest_layer_and_the_findings(open_page, resnet):
    page = open_page(resnet, *with_layers(RESNET))
    report = etfast_json("report", resnet, *with_layers(RESNET), "--by", "module")
    assert page.inner_text("h1") == f"{RESNET}.pte"
    assert {"1 thread", report["context"]["cpu"]} <= set(cells(page, "#context li"))
    holders = {row["parent"] for row in report["rows"]}
    layers = [row for row in report["rows"] if row["module"] and row["name"] not in holders]
    slowest = max(layers, key=lambda row: row["per_run_us"])
    assert page.inner_text("#slowest-layer button") == slowest["module"]
    assert cells(page, "#findings h3 code") == [one["rule"] for one in report["findings"]] != []
    tops = [
        page.locator(f"#{name}").bounding_box()["y"] for name in ("context", "answer", "figures")
    ]
    assert tops == sorted(tops)
    assert page.locator("#absent-section").is_hidden()


def test_the_table_goes_by_operator_instruction_module_or_source(open_page, resnet):
    page = open_page(resnet, *with_layers(RESNET))
    first_cells = "#operators tbody td:first-child"
    shown = cells(page, first_cells)
    assert shown.index("layer4") < shown.index("layer4.1") < shown.index("layer4.1.conv2")
    choose(page, "#by", "Source line")
    assert any(name.startswith("networks.py:") for name in cells(page, first_cells))
    choose(page, "#by", "Instruction")
    assert sum(name.startswith("Convolution") for name in cells(page, first_cells)) == 20
    page.fill("#search", "layer4.1.conv2")
    assert len(cells(page, "#operators tr.child")) == 1
    page.fill("#search", "")
    choose(page, "#by", "Operator")
    assert sum(name.startswith("Convolution") for name in cells(page, first_cells)) < 4


def test_the_map_gives_area_by_time_and_zooms(open_page, resnet):
    page = open_page(resnet, *with_layers(RESNET))
    rows = etfast_json("report", resnet, *with_layers(RESNET), "--by", "module")["rows"]
    top = {row["name"]: row["per_run_us"] for row in rows if row["depth"] == 1}

    def area(selector):
        box = page.locator(selector).bounding_box()
        return box["width"] * box["height"]

    for name in ("layer2", "layer4"):
        share = area(f'#map [title^="{name}:"]') / area("#map")
        assert share == pytest.approx(top[name] / sum(top.values()), rel=0.02)
    before = area('#map [title^="layer4.1:"]')
    page.locator('#map [title^="layer4:"]').click(position={"x": 10, "y": 8})
    assert cells(page, "#map-path button") == ["All", "layer4"]
    assert area('#map [title^="layer4.1:"]') > 1.2 * before
    assert page.locator('#map [title^="layer2"]').count() == 0
    choose(page, "#map-path", "All")
    assert area('#map [title^="layer4.1:"]') == before


def test_the_roofline_has_a_roof_only_with_peaks(open_page, resnet):
    page = open_page(resnet, *with_layers(RESNET))
    rows = etfast_json("report", resnet, *with_layers(RESNET), "--by", "instruction")["rows"]
    heavy = [row for row in rows if row["kind"] == "inner" and row["flops"]]
    assert len(heavy) == 21
    # On a fast machine the smallest are lost in XNNPACK's rounding, and have no rate.
    assert page.locator("#roofline circle").count() == sum(bool(r["gflop_per_s"]) for r in heavy)
    assert page.locator("#roofline .roof").count() == 0
    assert "--peaks" in page.inner_text("#roofline-remark")
    page = open_page(resnet, *with_layers(RESNET), "--peak-gflops", 900, "--peak-bandwidth", 400)
    assert cells(page, "#roofline .roof-name") == ["400 GB/s", "900 GFLOP/s"]
    dots = [page.locator(f'circle[aria-label^="{name},"]') for name in ("layer4.1.conv1", "conv1")]
    assert dots[0].bounding_box()["x"] < dots[1].bounding_box()["x"]
    dots[0].focus()
    assert "0.5 flops a byte, bound by memory" in page.inner_text("#roofline-detail")


def test_a_layer_that_is_picked_in_one_view_is_marked_in_the_others(open_page, tmp_path):
    etfast("run", model("cnn"), "--runs", 6, "-o", tmp_path / "run")
    page = open_page(tmp_path / "run", *with_layers("cnn"))
    plain_flame = page.locator("#flame").screenshot()
    for pick in (
        lambda: page.locator('#map [title^="conv1:"]').click(),
        lambda: page.locator("#operators tr", has_text="conv1").press("Enter"),
        lambda: page.locator('circle[aria-label^="conv1,"]').press("Enter"),
        lambda: page.locator("#memory").click(position={"x": 70, "y": 100}),
    ):
        pick()
        assert page.inner_text("#picked-name") == "Marked: conv1"
        assert cells(page, "#map .marked b") == cells(page, "tr.marked td:first-child") == ["conv1"]
        assert page.locator("#roofline .marked").count() == 1
        assert page.locator("#memory .marked").count() == 1
        assert page.locator("#flame").screenshot() != plain_flame
        page.keyboard.press("Escape")
        assert page.locator(".marked").count() == 0


def test_memory_starts_at_the_peak_and_follows_the_keys(open_page, tmp_path):
    etfast("run", model("cnn"), "--runs", 2, "-o", tmp_path / "run")
    page = open_page(tmp_path / "run", "--pte", model("cnn"))
    # Two tensors of 8 x 14 x 14 floats.
    assert (
        page.inner_text("#memory-detail")
        == "12.3 KiB live, the peak: instruction 1, aten::relu.out"
    )
    page.locator("#memory").press("ArrowLeft")
    assert page.inner_text("#memory-detail").endswith("live: instruction 0, aten::convolution.out")


def test_a_language_model_opens_on_decoding_with_its_tokens_a_second(open_page, tmp_path):
    etfast("run", model("llm"), "--prompt-tokens", 8, "--new-tokens", 48, "-o", tmp_path / "run")
    page = open_page(tmp_path / "run", *with_layers("llm"))
    assert page.inner_text("#label option:checked") == "forward [1,1],[1] (decode)"
    assert "Decode, tokens/s" in page.inner_text("#figures")
    assert page.inner_text("#subtitle").startswith("282 runs")
    page.select_option("#label", index=0)
    assert page.inner_text("#subtitle").startswith("6 runs")


def test_a_diff_shows_layers_side_by_side(open_page, resnet, tmp_path):
    other = "resnet_int8_xnnpack"
    etfast("run", model(other), "--runs", 12, "-o", tmp_path / "int8")
    flags = (resnet, tmp_path / "int8", *with_layers(RESNET), *with_layers(other))
    page = open_page(*flags)
    rows = etfast_json("diff", *flags, "--by", "module")["rows"]
    assert cells(page, "#diff-table tbody td:first-child") == [row["operator"] for row in rows]
    line = page.locator("#diff-table tbody tr").first
    before, after = (bar.bounding_box()["width"] for bar in line.locator(".bar").all())
    assert after / before == pytest.approx(
        rows[0]["after_us"] / rows[0]["before_us"], rel=0.1, abs=0.02
    )
    page.locator("#diff-table tr", has_text="layer4.1.conv2").click()
    assert cells(page, "#operators .marked td:first-child") == ["layer4.1.conv2"]
    choose(page, "#diff-by", "Operator")
    assert "XnnpackBackend" in cells(page, "#diff-table tbody td:first-child")


def test_gpu_events_have_a_view_of_their_own(open_page, write):
    def dispatch(kernel, index, ns):
        name = json.dumps({"kernel_name": kernel, "operator_id": 1, "dispatch_id": index})
        return delegate(name, 5, 5 + ns, 0)

    events = [dispatch(HOSTILE, 0, 3000), dispatch("add", 1, 1000)]
    call = span("DELEGATE_CALL", 10 * MS, 11 * MS, 0)
    page = open_page(write(block(*events, call, execute(10 * MS, 11 * MS))))
    assert SHOWN in page.inner_text("#foreign tbody tr:first-child")
    assert page.locator("img").count() == 0
    assert page.locator("#absent", has_text="GPU").count() == 0
    page = open_page(write(block(call, execute(10 * MS, 11 * MS))))
    assert page.locator("#foreign").is_hidden()
    assert "GPU and NPU events: the delegate logged none" in page.inner_text("#absent")


def test_a_view_without_data_gives_way_to_the_flag_that_brings_it(open_page, write):
    page = open_page(write(*timed_runs([[("conv", MS)]] * 3)))
    assert all(page.locator(f"#{name}").is_hidden() for name in ("map", "roofline", "memory"))
    assert cells(page, "#absent code") == ["--pte MODEL.pte", "--etrecord FILE"]


def test_hostile_modules_source_paths_and_notes_stay_text(open_page, tmp_path):
    source = tmp_path / "<img src=x onerror=alert(2)>`&amp;.py"
    source.write_text("def forward(self, x):\n    return self.inner(x) * x\n")
    scope = {}
    exec(compile(source.read_text(), str(source), "exec"), scope)
    network = type("<b>Net", (nn.Module,), {"forward": scope["forward"]})()
    network.inner = nn.Sequential()
    for own in (HOSTILE, "__proto__"):
        network.inner.add_module(own, nn.Linear(256, 256))
    pte, dump = tmp_path / "<i>model.pte", tmp_path / "run"
    save(network.eval(), torch.rand(1, 256), pte, xnnpack=False, etrecord=True)
    etfast(
        "run",
        pte,
        "--note",
        f"<u>={HOSTILE}",
        "--note",
        "__proto__=x",
        "--label",
        HOSTILE,
        "-o",
        dump,
    )
    page = open_page(dump, dump, "--pte", pte, "--etrecord", pte.with_suffix(".etrecord"))
    shown = "inner." + SHOWN
    assert f"<u>: {SHOWN}" in cells(page, "#context li")
    page.locator("#map .box", has_text="</script>").click()
    assert page.inner_text("#picked-name") == f"Marked: {shown}"
    assert cells(page, ".marked td:first-child") == [shown, shown]
    assert shown in page.inner_text("#roofline-detail")
    page.locator("#memory").click(position={"x": 70, "y": 100})
    assert shown in page.inner_text("#memory-detail")
    choose(page, "#by", "Source line")
    assert f"{source.name}:2" in cells(page, "#operators td:first-child")
    assert source.name in page.inner_text("#findings")
    assert page.locator("img, i, u").count() == 0
    assert page.locator("script").count() == 2


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone(scheme, open_page, resnet):
    page = open_page(resnet, resnet, *with_layers(RESNET))
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth === 360")
    share = page.locator('#operators th[data-key="share_percent"]').bounding_box()
    assert share["x"] + share["width"] <= 360


def test_the_answer_says_when_its_runs_are_far_slower_than_the_latency(open_page, write):
    detailed = timed_runs([[("conv", 4 * MS)]] * 4)  # More would come apart as another method's.
    for latency, is_doubtful in ((4 * MS, False), (MS, True)):
        plain = [block(execute(100 * MS * run, 100 * MS * run + latency)) for run in range(1, 6)]
        shown = open_page(write(*detailed, *plain)).text_content("#notes")
        assert ("The table adds up to 4.00 ms" in shown) == is_doubtful


def test_runs_that_copied_tensors_are_not_called_free_of_findings(open_page, tmp_path):
    dump = tmp_path / "run.etdp"
    etfast("run", model("mlp"), "--tensors", tmp_path / "run.bin", "-o", dump)
    page = open_page(dump, "--pte", model("mlp"))
    assert "copying tensors in 1 run." in page.text_content("#notes")
    assert page.text_content("#findings") == ""


def test_the_page_shows_every_note_of_the_report(open_page):
    for dump in ("v1-ring.log", "v1-drain.etdump"):
        expected = [
            text.replace("`", "") for text in notes("report", ROOT / "tests/stored" / dump).values()
        ]
        assert len(expected) > 1
        page = open_page(ROOT / "tests/stored" / dump)
        assert page.locator("#notes li").all_text_contents() == expected
