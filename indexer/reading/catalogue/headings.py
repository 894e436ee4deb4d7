"""The headings that museums give to a work's file, number, title, maker and so on, in the main European languages."""

import hashlib
import re
from collections.abc import Sequence
from urllib.parse import unquote

from anyascii import anyascii

from indexer.reading.pictures.folders import PICTURE_SUFFIXES, suffix_of

# Within a role, an earlier heading is preferred. A bare "name" is left out: it is as often the maker's as the work's.
USUAL_HEADINGS = {
    "file": """file path, image path, relative path, file, file name, image file, image file name, picture file, path,
        datei, Dateiname, Dateipfad, Bilddatei, Pfad, fichier, nom de fichier, nom du fichier, chemin, bestand,
        bestandsnaam, nome file, nome del file, percorso, archivo, nombre de archivo, nombre del archivo, fichero,
        ficheiro, arquivo, fil, filnavn, filnamn, tiedosto, plik, nazwa pliku, soubor, fájl, файл, имя файла, αρχείο,
        image name, image, img, picture, photo, Bild, Abbildung, afbeelding, immagine, imagen, imagem, foto,
        изображение, photo path, image url, media url, edm is shown by, is shown by, reproduction reference""",
    "inventory": """inventory number, inventory no, inventory nr, inv number, inv no, inv nr, accession number,
        accession no, acc no, object number, object no, museum number, main reference number, registration number,
        Inventarnummer, Inventar-Nr, Objektnummer, numéro d'inventaire, n° d'inventaire, no d'inventaire, n° inv,
        inventarisnummer, objectnummer, numero di inventario, numero d'inventario, número de inventario,
        nº de inventario, n inventario, inventarienummer, inventaarionumero, numer inwentarza, numer inwentarzowy,
        inventární číslo, leltári szám, инвентарный номер, inventory, inventaire, inventario, inv, accession,
        numéro inventaire, INVN, NCTN, museumsnummer, shelfmark, call number, Signatur, cote, reference number,
        identifier, object id""",
    "title": """title, object title, work title, artwork title, Titel, Werktitel, titre, titolo, título, títol, tittel,
        otsikko, tytuł, název, cím, titlu, название, заглавие, τίτλος, titles, TITR, SGTT, objekt name, nimeke,
        caption""",
    "maker": """maker, artist, artist name, artist display name, artist title, creator, principal maker, Künstler,
        Künstlerin, Künstler/in, Urheber, Hersteller, artiste, auteur, créateur, kunstenaar, vervaardiger, artista,
        autore, autor, creador, kunstner, konstnär, taiteilija, tekijä, artysta, twórca, umělec, művész, художник,
        автор, καλλιτέχνης, δημιουργός, artists, makers, creators, printmaker, engraver, painter, author, AUTR, AUTN,
        autores, autoria, contributor author, upphovsman, produsent, attribution""",
    "date": """object date, date text, display date, date display, dating, Datierung, datation, datering, datazione,
        datación, datowanie, datace, датировка, date, creation date, date created, date made, production date, created,
        datação, millésime de création, millésime, MILL, cronologia, valmistusaika, date issued, issued, dated,
        Entstehungszeit, Entstehungsjahr, date de création, Datum, data, fecha, dato, ajoitus, дата, χρονολογία, year,
        Jahr, année, jaar, anno, año, ano, år, vuosi, rok, év, год, година, έτος, dates, years""",
    "begin": """object begin date, earliest date, date earliest, creation date earliest, production date start,
        date start, start date, begin date, date begin, date from, year from, year start, start year, begin year,
        earliest year, not before, Datierung von, Datum von, Jahr von, frühestens, vervaardiging datum begin,
        datering van, begindatum, date de début, année de début, DTSI, fecha inicial, data inicial, data inizio,
        earliest, begin""",
    "end": """object end date, latest date, date latest, creation date latest, production date end, date end, end date,
        date to, year to, year end, end year, latest year, not after, Datierung bis, Datum bis, Jahr bis, spätestens,
        vervaardiging datum eind, datering tot, einddatum, date de fin, année de fin, DTSF, fecha final, data final,
        data fine, latest, end""",
    "period": "période de création, PERI, DTZG, century, Jahrhundert, siècle, eeuw, secolo, siglo, século",
    "medium": """medium, medium display, technique, techniques, materials and techniques, material and technique,
        Technik, Material/Technik, Material und Technik, matériaux et techniques, matière et technique, techniek,
        tecnica, materia e tecnica, teknik, teknikk, tekniikka, technika, техника, materials, material, matériaux,
        materiaal, materiale, materiales, materiais, matériaux techniques, TECH, MTC, materia soporte""",
    "subjects": """subjects, subject, subject terms, subject titles, keywords, keyword, iconography, Schlagworte,
        Schlagwörter, Schlagwort, Stichworte, Ikonographie, Ikonografie, sujets, sujet, mots-clés, iconographie,
        onderwerpen, onderwerp, trefwoorden, soggetti, soggetto, parole chiave, iconografia, materias, palabras clave,
        assuntos, assunto, palavras-chave, emneord, ämnesord, asiasanat, słowa kluczowe, ключевые слова,
        sujet représenté, REPR, SGTI, inhoud onderwerp, content subject, tags, topics""",
}


def _fold(heading: str) -> str:
    """Drop case, accents and punctuation; "ue" is how "ü" is typed without it."""
    return re.sub("[^a-z0-9]", "", anyascii(heading).lower()).replace("ue", "u")


_FOLDED = {role: [_fold(heading) for heading in usual.split(",")] for role, usual in USUAL_HEADINGS.items()}


# In a nested export, "fields.title" is the title and "creators.name" the maker, but "exhibitions.title" is neither.
_WRAPPER = r"^(?:(?:_source|fields|metadata|attributes|properties|record|object|work|artwork|data)\.)+"
# Dublin Core, as Omeka, Tropy, DSpace and Europeana write it: "Dublin Core:Title", "dcterms:title", "dc.title[en]".
_VOCABULARY = (
    r"(?i)^(?:dublin core ?:|dc(?:terms)?[:._ ]|dc(?:terms)?(?=(?-i:[A-Z]))|https?://purl\.org/dc/.*/)|\[[\w-]*\]$"
)
_TEXT_KEYS = ("name", "display", "label", "text", "value", "term", "title", "en", "description", "url")
_QUALIFIER_HEADINGS = ("qualifier", "prefix", "attribution", "role")
_ADDRESS = re.compile(r"https?://[^/]*([^?#]*)", re.IGNORECASE)
_BETWEEN_FILES = re.compile(r"[|\n]|[,;\s]\s*(?=https?://)"), re.compile("[|;\n]"), re.compile("[|;,\n]")
NAME_DIGITS = 20
_IIIF_REQUEST = r"/(?:full|square|[\d,]+)/[^/]+/!?\d+/(?:default|native|color|gray)\.\w+$"


def headings_by_role(headings: Sequence[str]) -> dict[str, list[str]]:
    """For each role that some heading names, those headings, likeliest first."""
    unwrapped = {heading: re.sub(_VOCABULARY, "", re.sub(_WRAPPER, "", heading[:100])) for heading in headings}
    by_folded: dict[str, list[str]] = {}
    for ending in ("", *(f".{key}" for key in _TEXT_KEYS)):
        for heading, name in unwrapped.items():
            if name.lower().endswith(ending):
                by_folded.setdefault(_fold(name[: len(name) - len(ending)]), []).append(heading)
    found = {role: [one for name in usual for one in by_folded.get(name, ())] for role, usual in _FOLDED.items()}
    return {role: names for role, names in found.items() if names}


def qualifier_headings(maker: str, headings: Sequence[str]) -> list[str]:
    """The headings that may qualify a maker's, as "Artist Prefix" does "Artist Display Name"."""
    owners = ("", _fold(maker), _fold(maker.rpartition(".")[0]), _fold(maker.split()[0]))
    wanted = {owner + word for owner in owners for word in _QUALIFIER_HEADINGS}
    return [heading for heading in headings if heading != maker and _fold(heading) in wanted]


def path_in_address(cell: str) -> str | None:
    """The part of a web address that names a picture; None if the cell is no address."""
    if not (address := _ADDRESS.match(cell)):
        return None
    # Every IIIF address ends in default.jpg: the picture's own name comes before the request.
    path, is_iiif = re.subn(_IIIF_REQUEST, "", address[1])
    path = unquote(path).strip("/")
    return f"{path}.jpg" if is_iiif and not is_picture_name(path) else path


def files_in(cell: str) -> list[str]:
    """A cell may list several views of its object."""
    for between in _BETWEEN_FILES:
        names = [name.strip() for name in between.split(cell) if name.strip()]
        may_be_address = between is _BETWEEN_FILES[0]  # an address may hold a comma or a semicolon
        if len(names) > 1 and all(is_picture_name(one) or (may_be_address and _ADDRESS.match(one)) for one in names):
            return names
    return [cell] if cell else []


def download_name(address: str) -> str:
    """What a picture is called when it has been fetched. No character of it is the server's choice."""
    suffix = suffix_of(address.partition("?")[0])
    name = hashlib.sha256(address.encode(errors="replace")).hexdigest()[:NAME_DIGITS]
    return f"{name}.{suffix if suffix in PICTURE_SUFFIXES else 'jpg'}"


def is_picture_name(cell: str) -> bool:
    """Whether a cell ends as a picture's file name does."""
    return suffix_of(cell) in PICTURE_SUFFIXES or suffix_of(cell) == "pdf"
