import json
import random

import pytest

from newsfilterd.testing.classifiers import THEMES

START = 30


class Files:
    """A small stream and its task file, to change before writing."""

    def __init__(self, folder):
        self.folder = folder
        chance = random.Random(0)
        everything = " ".join(THEMES.values()).split()
        self.items = [
            {
                "id": f"{theme}{n}",
                "date": "2025-01-01T00:00:00Z",
                "title": chance.choice(everything),
                "text": " ".join(
                    chance.sample(THEMES[theme].split(), 4) + chance.sample(everything, 4)
                ),
            }
            for n, theme in enumerate(list(THEMES) * 30)
        ]
        ids = [item["id"] for item in self.items]
        self.tasks = {
            "protocol": "adaptive",
            "stream": "stream.jsonl",
            "start": START,
            "topics": [
                {
                    "name": theme,
                    "seeds": [id for id in ids[:START] if id.startswith(theme)][:3],
                    "relevant": [id for id in ids[START:] if id.startswith(theme)],
                }
                for theme in THEMES
            ],
        }

    def write(self):
        self.stream = self.folder / "stream.jsonl"
        self.stream.write_text("".join(json.dumps(item) + "\n" for item in self.items))
        path = self.folder / "tasks.json"
        path.write_text(json.dumps(self.tasks))
        return path


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
