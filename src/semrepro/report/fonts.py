"""Fallback fonts for users' labels in scripts that Matplotlib's default font lacks, such as Japanese or Hindi."""

from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from noto_cjk_sans_jp_regular import FONT_PATH as CJK_FONT_PATH


def _remove_covered(characters: set[str], font_path: str) -> set[str]:
    font = font_manager.get_font(font_path)
    return {character for character in characters if not font.get_char_index(ord(character))}


def find_missing_characters(figure: Figure) -> set[str]:
    """The characters in the texts of `figure` that the default font lacks."""
    for axes in figure.axes:  # formats the tick labels
        axes.get_xticklabels()
        axes.get_yticklabels()
    characters = {character for text in figure.findobj(Text) for character in text.get_text()}
    return _remove_covered(set(filter(str.isprintable, characters)), font_manager.findfont("DejaVu Sans"))


def apply_fallback_fonts(figure: Figure, missing: set[str]) -> set[str]:
    """Add fonts with the `missing` characters to each text of `figure`, and return the characters that no font has.

    The bundled Noto Sans CJK covers Chinese, Japanese and Korean, and the system's fonts are searched for the rest.
    They are not part of the global style, because Matplotlib looks up every listed font for every text that it draws.
    """
    families = []
    for path in [str(CJK_FONT_PATH), *sorted(font_manager.findSystemFonts())]:
        with suppress(OSError, RuntimeError):  # FreeType cannot scale every installed font
            if missing and (remaining := _remove_covered(missing, path)) != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = remaining
    for text in figure.findobj(Text):
        text.set_fontfamily([*text.get_fontfamily(), *families])
    return missing
