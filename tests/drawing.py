"""Pictures and catalogues that the tests draw for themselves."""

import csv

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageOps

MOTIFS = ("rings", "bars", "stars")
INKS = {"black": (25, 22, 20), "red": (200, 40, 30), "blue": (30, 80, 190)}


def draw(motif="rings", seed=0, ink="black", size=(200, 160)):
    """A print with one motif scattered over it. Seeds of one motif look alike, and are different pictures."""
    chance, (width, height) = np.random.default_rng([seed, MOTIFS.index(motif)]), size
    image = Image.new("RGB", size, (245, 240, 228))
    pen, colour = ImageDraw.Draw(image), INKS[ink]
    for _ in range(22):
        x, y, radius = chance.uniform(0, width), chance.uniform(0, height), chance.uniform(0.05, 0.13) * min(size)
        if motif == "rings":
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), outline=colour, width=4)
        elif motif == "bars":
            pen.rectangle((x - 3 * radius, y - 2, x + 3 * radius, y + 2), fill=colour)
        else:
            for slant in (-1, 1):
                pen.line((x - radius, y - slant * radius, x + radius, y + slant * radius), fill=colour, width=4)
    return image


def draw_thing(thing, seed=0):
    """A plain picture of a ship, a house or a tree, which the networks know by name."""
    chance = np.random.default_rng(seed)
    image = Image.new("RGB", (300, 300), (235, 242, 250))
    pen, (x, y), brown = ImageDraw.Draw(image), chance.integers(-18, 18, 2), (110, 65, 30)

    def shape(colour, *corners, kind="polygon"):
        getattr(pen, kind)([(across + x, down + y) for across, down in corners], fill=colour, outline="black")

    pen.rectangle((0, 230 + y, 300, 300), fill=(40, 90, 190) if thing == "ship" else (90, 160, 70))
    if thing == "ship":
        shape(brown, (50, 205), (250, 205), (215, 245), (85, 245))
        shape(brown, (147, 40), (153, 205), kind="rectangle")
        shape("white", (157, 45), (157, 195), (240, 195))
        shape("white", (143, 70), (143, 195), (70, 195))
    elif thing == "house":
        shape((235, 215, 160), (75, 140), (225, 240), kind="rectangle")
        shape((180, 45, 35), (55, 140), (245, 140), (150, 60))
        shape(brown, (135, 180), (165, 240), kind="rectangle")
        for left in (90, 180):
            shape((140, 190, 235), (left, 160), (left + 30, 190), kind="rectangle")
    else:
        shape(brown, (138, 140), (162, 245), kind="rectangle")
        for left, top in ((70, 85), (140, 85), (105, 40)):
            shape((35, 120, 45), (left, top), (left + 90, top + 90), kind="ellipse")
    return image


def draw_scene(seed, size=(448, 448)):
    """A black-and-white composition of many unlike shapes. Two seeds have nothing in common but the manner."""
    chance = np.random.default_rng([seed, 99])
    image = Image.new("RGB", size, (240, 236, 225))
    pen = ImageDraw.Draw(image)
    for radius in np.linspace(0.2, 0.04, 45) * min(size):
        centre, grey = chance.uniform(0, size), (int(chance.choice([30, 110, 180, 240])),) * 3
        corners = [tuple(corner) for corner in centre + chance.uniform(-radius, radius, (chance.integers(3, 7), 2))]
        kind = chance.integers(3)
        if kind == 0:
            pen.polygon(corners, fill=grey, outline="black", width=2)
        elif kind == 1:
            pen.ellipse((*(centre - radius / 2), *(centre + radius * chance.uniform(0.1, 0.7, 2))), grey, "black", 2)
        else:
            pen.line(corners, fill="black", width=3, joint="curve")
    return image


def draw_page(*scenes, size=(700, 1000)):
    """A page of text with these scenes down it, and their boxes."""
    image, chance = Image.new("RGB", size, (240, 236, 225)), np.random.default_rng([len(scenes), *scenes])
    pen, boxes = ImageDraw.Draw(image), []
    for top in range(50, size[1] - 50, 24):
        words = ("".join(chance.choice(list("aeioustnrdlm"), chance.integers(2, 8))) for _ in range(12))
        pen.text((60, top), " ".join(words), (30, 30, 30), font_size=19)
    for at, seed in enumerate(scenes):
        boxes.append((150, 120 + 440 * at, 400, 300))
        pen.rectangle((0, boxes[-1][1] - 25, size[0], boxes[-1][1] + 325), fill=(240, 236, 225))
        # Shapes alone are too little like a woodcut for the probe to be sure of them.
        lines = draw_scene(seed + 50).convert("L").point(lambda level: 236 * (level >= 20)).convert("RGB")
        thing = draw_thing(["ship", "house"][seed % 2], 0).resize(lines.size)
        dense = ImageChops.darker(thing, lines).crop((28, 78, 420, 370))
        image.paste(ImageOps.expand(dense, 4), boxes[-1][:2])
    return image, boxes


def bind(path, pages, **options):
    """A PDF or a TIFF of several pages."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pages[0].save(path, save_all=True, append_images=pages[1:], **options)
    return path


def save(path, *arguments, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    draw(*arguments, **options).save(path)
    return path


def write_catalogue(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def print_room(folder, each=12):
    """`each` pictures of every motif under folder/pictures, two thirds of them labelled in folder/catalogue.csv."""
    makers = ("Albrecht Dürer", "Vilhelm Hammershøi", "", "Lucas van Leyden")
    dates = ("1498", "1500-1510", "1549–52", "c. 1600", "", "before 1520")
    subjects = ("Mary|dove", "Mary", "dove; lily, white", "", "lily, white")
    rows = []
    for motif in MOTIFS:
        for seed in range(each):
            number = len(rows)
            name = f"box{number % 2}/{number:03}.png"
            save(folder / "pictures" / name, motif, seed, list(INKS)[seed % 3])
            rows.append(
                {
                    "file": name,
                    "title": f"Study of {motif}" + (" with angels" if seed % 4 == 0 else ""),
                    "artist": makers[number % 4],
                    "date": dates[number % 6],
                    "theme": motif if seed < 2 * each // 3 else "",
                    "subjects": subjects[number % 5],
                    "paper": ("laid", "wove")[number % 2],
                    "height (cm.)": str(10 + number),
                }
            )
    write_catalogue(folder / "catalogue.csv", rows)
    return rows
