"""Matplotlib draws a box for a character that its font lacks, even if another font has it."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from numpy.typing import NDArray


def add_fallback_fonts(artist: Artist) -> None:
    """Give each text in the artist the system's fonts for the characters that its own lack."""
    for text in artist.findobj(Text):
        characters = sorted(each for each in set(text.get_text()) if not each.isascii())
        if characters and not text.get_usetex():
            own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
            found = (family_with(each) for each in characters if not own.get_char_index(ord(each)))
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *filter(None, found)])))


@cache
def family_with(character: str) -> str | None:
    having = (path for path, codes in system_fonts().items() if ord(character) in codes)
    return next(map(registered_family, having), None)


@cache
def registered_family(path: str) -> str:
    """Matplotlib's list lacks newly installed fonts, and it complains if a family has no bold."""
    entry = font_manager.ttfFontProperty(FT2Font(path))
    font_manager.fontManager.ttflist += [replace(entry, weight=weight) for weight in (400, 700)]
    return entry.name


@cache
def system_fonts() -> dict[str, NDArray[np.int32]]:
    """Each file's characters, regular faces first. Matplotlib cannot draw bitmap fonts."""
    fonts = []
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):  # a broken font is no reason to lose the figure
            # macOS's LastResort has a box for every character.
            if (font := FT2Font(path)).scalable and "LastResort" not in font.postscript_name:
                codes = np.fromiter(font.get_charmap(), np.int32)
                fonts.append((font.style_name != "Regular", path, codes))
    return {path: codes for _, path, codes in sorted(fonts, key=lambda each: each[:2])}
