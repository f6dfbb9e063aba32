"""Write a monitor of generated cuts, and its estimates. Run it with release 0.2.0, which read 40% as 0.4."""

from pathlib import Path

import numpy as np
import openpyxl

from setpoint import fit_monitor

HERE = Path(__file__).parent

rng = np.random.default_rng(0)
book = openpyxl.Workbook()
sheet = book.active
sheet.append(["tool", "engagement", "spindle load", "vibration", "wear"])
for tool, engagement in enumerate([40, 60, 80, 40, 60, 80], start=1):
    for wear in np.cumsum(rng.uniform(0.5, 1.5, 8)) * engagement / 4:
        load = 20 + engagement / 4 + wear / 5 + rng.normal(0, 0.5)
        sheet.append([tool, f"{engagement}%", round(load / 100, 3), round(rng.normal(3, 0.2), 2), round(wear, 1)])
        sheet[f"C{sheet.max_row}"].number_format = "0.0%"
book.save(HERE / "cuts.xlsx")

roles = {"parameters": ["engagement"], "features": ["spindle load", "vibration"]}
monitor = fit_monitor(HERE / "cuts.xlsx", "wear", "tool", jobs=1, **roles).monitor
monitor.save(HERE / "monitor.setpoint")
monitor.predict(HERE / "cuts.xlsx").to_csv(HERE / "estimates.csv", index=False)
