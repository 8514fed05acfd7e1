"""Sample pictures, drawn in code, and a way to show arrays as pictures."""

import base64
import io
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scanedu.display.shown import Shown, node

LARGEST_SHOWN = 900  # pixels a side
FIGURE = "flex: 1 1 220px; max-width: 440px; margin: 0; text-align: center"
SIDE_BY_SIDE = "display: flex; flex-wrap: wrap; gap: 12px; justify-content: center"


def meadow() -> tuple[np.ndarray, np.ndarray]:
    """A colour picture of three balloons before hills, and each pixel's distance, from 0 for the nearest to 3."""
    y, x = np.mgrid[:108, :162]
    picture = np.dstack([120 + y, 180 + y // 2, np.full_like(y, 240)])
    picture[y > 72 + 7 * np.sin(x / 17)] = 96, 160, 90
    fence = (y > 88) & ((x % 9 < 3) | (y % 9 == 5))
    picture[fence], distance = (250, 245, 230), np.where(y > 88, 0, 3)
    balloons = [(2, 30, 128, 15, (204, 121, 167)), (1, 42, 90, 22, (0, 114, 178)), (0, 54, 42, 31, (213, 94, 0))]
    for how_far, row, column, radius, colour in balloons:
        inside = np.hypot(y - row, x - column) < radius
        stripes = np.arcsin(np.clip((x - column) / np.sqrt(np.maximum(radius**2 - (y - row) ** 2, 1)), -1, 1)) // 0.35
        picture[inside], picture[inside & (stripes % 2 == 0)], distance[inside] = colour, (255, 225, 120), how_far
    return picture.astype(np.uint8), distance


def unevenly_lit_page() -> np.ndarray:
    """Grey text, with the light falling off to the right."""
    page = Image.new("L", (280, 100), 255)
    text = "Each cell holds the total of\nall that lies above it and to\nits left. Any box: four reads."
    ImageDraw.Draw(page).multiline_text((10, 10), text, fill=110, font=ImageFont.load_default(20), spacing=7)
    return (np.asarray(page) * np.linspace(1, 0.22, page.width)).astype(np.uint8)


def face() -> np.ndarray:
    """A grey cartoon of a face, on a speckled wall."""
    picture = Image.fromarray(np.random.default_rng(0).integers(150, 190, (64, 96), dtype=np.uint8))
    pen = ImageDraw.Draw(picture)
    pen.ellipse((46, 8, 84, 56), fill=215)
    for eye in (53, 68):
        pen.ellipse((eye, 23, eye + 9, 28), fill=40)
    pen.arc((57, 36, 73, 48), 20, 160, fill=110, width=2)
    return np.array(picture)


def show_pictures(pictures: Mapping[str, np.ndarray], white: float = 255) -> Shown:
    """Grey or colour arrays side by side, under their titles. Bools show as black and white."""
    figures = []
    for title, array in pictures.items():
        levels = array * np.float32(255 / (1 if array.dtype == bool else white))
        image = Image.fromarray(levels.clip(0, 255).round().astype(np.uint8))
        large = max(image.size) > LARGEST_SHOWN
        image.thumbnail((LARGEST_SHOWN, LARGEST_SHOWN))
        image.save(file := io.BytesIO(), kind := "jpeg" if large else "png")
        source = f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
        style = f"width: 100%; margin: 0; image-rendering: {'auto' if image.width > 220 else 'pixelated'}"
        figures.append(
            node("figure", title, node("img", src=source, alt=f"Picture: {title}", style=style), style=FIGURE)
        )
    return node("div", *figures, style=SIDE_BY_SIDE, in_words=f"Pictures: {', '.join(pictures)}")
