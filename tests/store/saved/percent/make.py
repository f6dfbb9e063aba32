"""Write the files in this folder. Run it with release 0.2.0, which learned most percent cells as fractions."""

import itertools
from pathlib import Path

import numpy as np
import openpyxl

from setpoint import Study

HERE = Path(__file__).parent

rng = np.random.default_rng(0)
book = openpyxl.Workbook()
sheet = book.active
sheet.append(["filler [%]", "water", "binder [%]", "scrap"])
for filler, water, binder in itertools.product([10, 20, 30], [2, 4, 6], [5, 15]):
    scrap = 1 + 0.1 * filler + 0.5 * water + 0.2 * binder + rng.normal(0, 0.05)
    sheet.append([filler / 100, f"{water}%", f"{binder}%", round(scrap / 100, 4)])
    for column in "AD":
        sheet[f"{column}{sheet.max_row}"].number_format = "0.0%"
book.save(HERE / "runs.xlsx")

model = Study(HERE / "runs.xlsx", responses={"scrap": "minimize"}, model="quadratic").run().model
model.save(HERE / "model.setpoint")
model.predict(HERE / "runs.xlsx").to_csv(HERE / "predictions.csv", index=False)
