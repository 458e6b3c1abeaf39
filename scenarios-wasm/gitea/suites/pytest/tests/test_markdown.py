import unittest

import pytest


@pytest.fixture(scope="class")
def authenticated_class(request, owner):
    request.cls.client = owner


@pytest.mark.usefixtures("authenticated_class")
class MarkdownTest(unittest.TestCase):
    def setUp(self):
        self.options = {"Mode": "markdown"}

    def render_markdown(self, text):
        response = self.client.post("/markdown", json={"Text": text, **self.options})
        self.assertEqual(response.status_code, 200)
        return response.text

    def test_emphasis_is_rendered(self):
        self.assertIn("<strong>bold</strong>", self.render_markdown("**bold**"))

    def test_script_is_removed(self):
        self.assertNotRegex(self.render_markdown("<script>alert(1)</script>"), "<script")

    @unittest.expectedFailure
    def test_inline_style_is_kept(self):
        self.assertIn("position", self.render_markdown('<p style="position: fixed">text</p>'))

    @unittest.skip("no external renderer is configured")
    def test_restructured_text_is_rendered(self):
        self.assertIn("<h1", self.render_markdown("Title\n====="))

    def test_fails_on_a_unittest_assertion(self):
        self.assertEqual(self.render_markdown("text"), "text")
