"""A browser tab on the annotator, driven as a person would."""

from tagsprout.project.listing import list_answers
from tests.annotating import sentences

GOLD = [tag for sentence in sentences() for _, tag in sentence]
UNTIL_IDLE = """async () => {
  const { app } = await import("/static/store.js");
  for (const end = Date.now() + 300_000; app.busy; ) {
    if (Date.now() > end) throw new Error("The page is still busy after five minutes.");
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}"""
# Each piece of text that is under 12 px, or under WCAG's contrast of 4.5 with what is behind it.
HARD_TO_READ = """() => {
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (...layers) => {
    for (paint.fillStyle of ["#fff", ...layers]) paint.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const styles = (e) => (e ? [...styles(e.parentElement), getComputedStyle(e)] : []);
  return [...document.querySelectorAll("body *")].flatMap((element) => {
    if (![...element.childNodes].some((node) => node.data?.trim())) return [];
    const all = styles(element), behind = all.map((style) => style.backgroundColor);
    const [dark, light] = [luminance(...behind), luminance(...behind, all.at(-1).color)].sort();
    const faint = light / dark < 4.5 || all.some((style) => style.opacity < 1);
    return faint || parseFloat(all.at(-1).fontSize) < 12 ? [element.outerHTML] : [];
  });
}"""
SIDEWAYS = "() => document.documentElement.scrollWidth > innerWidth"


class Tab:
    def __init__(self, page):
        self.page = page
        self.find = page.locator

    def keys(self, *keys):
        """Keys by name, or text after `=`. All are pressed at once, ahead of the server."""
        for key in keys:
            typed = key.startswith("=") and len(key) > 1
            self.page.keyboard.type(key[1:]) if typed else self.page.keyboard.press(key)
        self.page.evaluate(UNTIL_IDLE)

    def go(self, word):
        self.keys("/", f"={word}", "Enter")

    def click(self, selector, words=None, nth=0, **options):
        self.find(selector, has_text=words).nth(nth).click(**options)
        self.keys()

    def button(self, words, **options):
        self.click("button", words, **options)

    def tag(self, name, **options):
        self.find(".palette").get_by_text(name, exact=True).click(**options)
        self.keys()

    def reload(self):
        self.page.reload()
        self.find("main").wait_for()

    def text(self, selector):
        return " ".join(self.find(selector).first.inner_text().split())

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.find(selector).all_inner_texts()]

    def wait_for(self, selector, words):
        self.find(selector, has_text=words).first.wait_for()


def word_answers(project):
    return {row.word: row.tags for row in list_answers(project.path) if row.kind == "word"}


def line_answers(project, word):
    return [row.tags for row in list_answers(project.path) if row[:2] == ("token", word)]
