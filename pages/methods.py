import streamlit as st

from pmh_core.data.examples import example
from pmh_core.figures import methods as figures
from pmh_core.figures.impact import performance_bands
from pmh_core.measures.names import MEASURES
from pmh_core.report.blocks import text_table
from pmh_core.report.manuscript import METHOD_SOURCE
from pmh_core.ui import frame, show
from pmh_core.ui.results import CachedResult
from pmh_core.ui.workspace import FIRST_EXAMPLE

TERMS = {
    "Derivation": "The study in which the model was fitted.",
    "Validation": "A study that checks the model in other patients.",
    "Implementation": "Using the model in practice.",
    "Shift ψ": "Every reading is too high or too low by the same amount.",
    "Scale θ": "The gap between the two measurements grows with the value; 1 is no change.",
    "Random error σε": "The standard deviation by which readings scatter around their average.",
    "Differential error": "Error that differs between patients with and without the outcome.",
    "c-statistic": "The AUC of a yes/no outcome.",
}

with frame.page(
    "methods",
    "A model is validated with a predictor measured one way (X), and then used with it measured another way (W).",
):
    opened, tab = show.tabs(
        "methods tabs", ["Measurement", "Calibration", "Discrimination", "Reading the bands", "All terms"]
    )
    with tab:
        if opened == "Measurement":
            show.text("W = ψ + θ·X + ε", "equation")
            show.figure(figures.three_errors())
            show.text(
                "PMH replaces X by W in the validation data, leaves the model as it is, and measures its performance "
                "again. It does that for every combination of shift, scale and random error in your ranges."
            )
        elif opened == "Calibration":
            show.lead(
                "Calibration asks whether the risks are right: of 100 patients who are told 20%, do 20 have the "
                "outcome?"
            )
            show.figure(figures.three_calibrations())
            show.text("A shift mostly moves O/E. Random error lowers the slope, and may leave O/E near 1.")
        elif opened == "Discrimination":
            show.lead("Discrimination asks whether the right patients get the higher risks.")
            show.figure(figures.two_rankings())
            show.text(
                "A shift keeps the order of patients, and so the AUC. Random error mixes them up, and no "
                "recalibration undoes that."
            )
        elif opened == "Reading the bands":
            show.figure(performance_bands(CachedResult.of_example(example(FIRST_EXAMPLE)).simulation))
            st.markdown(
                "These are the bands of the synthetic diabetes example.\n\n"
                "- The **dotted line** is performance with unchanged measurement.\n- The **inner band** runs from the "
                "lowest to the highest estimate over your scenarios.\n- The **outer band** adds sampling "
                "uncertainty: the outermost limits of the 95% bootstrap intervals.\n- A **change** is taken within "
                "each resample, so its interval is much narrower than the outer band.\n- **O/E** is observed over "
                "expected risk, so above 1 the model underestimates. The diabetes example in the 2022 paper prints "
                "the inverse under that name; step 6 can show E/O for comparison."
            )
        else:
            show.table(
                text_table(
                    [*TERMS.items(), *((measure.name, measure.meaning) for measure in MEASURES.values())],
                    ["Term", "Meaning"],
                )
            )
    show.hint(
        f"Sources: {METHOD_SOURCE}; Luijken K and colleagues. Statistics in Medicine 2019;38:3444–3459. "
        "doi:10.1002/sim.8183"
    )
