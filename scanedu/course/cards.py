"""The glossary, and the cards for revision."""

import tomllib
from typing import Any

from scanedu.display.elements import element, read


def entries(name: str) -> list[tuple[str, str, str]]:
    """The page, front and back of each entry in "terms" or "cards"."""
    pages = tomllib.loads(read(f"course/{name}.toml"))
    return [(page, front, back) for page, pairs in pages.items() for front, back in pairs.items()]


def cards_html() -> str:
    cards = [*entries("cards"), *((page, f"Define: {term}", meaning) for page, term, meaning in entries("terms"))]
    deck: list[dict[str, Any]] = [
        {"chapter": int(page.rstrip("abc")), "front": front, "back": back} for page, front, back in cards
    ]
    deck.sort(key=lambda card: card["chapter"])
    return element("scanedu-cards", deck, ["course/static/cards.js", "course/static/quiz.css"]).markup
