"""ExecuTorch's real Inspector."""

from executorch.devtools import Inspector

TIMES = ("raw", "p10", "p50", "p90", "avg", "min", "max", "start_time")


def inspect(dump, **options):
    return Inspector(etdump_path=str(dump), **options)


def rows_without_times(dump, **options):
    frame = inspect(dump, **options).to_dataframe()
    frame["samples"] = frame["raw"].map(len)
    return (
        frame.drop(columns=[name for name in frame if name.split()[0] in TIMES])
        .astype(str)
        .to_dict("records")
    )
