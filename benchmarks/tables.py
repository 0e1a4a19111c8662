"""Markdown output."""


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] + ["---:"] * (len(header) - 1), *rows):
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
