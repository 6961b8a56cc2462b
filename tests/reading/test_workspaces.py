"""FlowJo workspaces and Gating-ML, written here, so that every event's population is known."""

import numpy as np
import pytest

from edgewise.core.errors import InputError
from edgewise.reading.flowjo import STANDARD
from edgewise.reading.sources import NamedFile, read_sources
from tests.reading.fcs_writer import write_fcs
from tests.study.making import inspected, prepared

NAMESPACES = f"""xmlns:gating="{STANDARD}gating" xmlns:data-type="{STANDARD}datatypes"
    xmlns:transforms="{STANDARD}transformations" """
DYES = ["FITC-A", "PE-A", "APC-A"]
CHANNELS = ["FSC-A", "SSC-A", *DYES]
SPILL = np.array([[1, 0.2, 0], [0, 1, 0], [0, 0, 1]])
TRUE = np.random.default_rng(0).uniform(0, 1000, (2000, 5))
LYMPHOCYTES = TRUE[:, 0] + TRUE[:, 1] < 1000
T_CELLS = LYMPHOCYTES & (TRUE[:, 3] >= 400)


def dimension(channel, attributes=""):
    return f"""<gating:dimension {attributes}>
        <data-type:fcs-dimension data-type:name="{channel}"/></gating:dimension>"""


def coordinates(tag, *values):
    inner = "".join(f'<gating:coordinate data-type:value="{value}"/>' for value in values)
    return f"<gating:{tag}>{inner}</gating:{tag}>"


def triangle(attributes=""):
    corners = "".join(coordinates("vertex", *at) for at in [(0, 0), (1000, 0), (0, 1000)])
    return dimension("FSC-A", attributes) + dimension("SSC-A", attributes) + corners


def sample(file="tube.fcs", inside=1, unknown_axis=None):
    """Lymphocytes by scatter, and among them T cells by compensated PE."""

    def parameter(name):
        return f'<data-type:parameter data-type:name="{name}"/>'

    def axis(name):
        kind = "transforms:miltenyi" if name == unknown_axis else "transforms:linear"
        ends = 'transforms:minRange="0" transforms:maxRange="1024" gain="1"'
        return f"<{kind} {ends}>{parameter(name)}</{kind}>"

    def row(source, shares):
        entries = "".join(
            f'<transforms:coefficient data-type:parameter="{dye}" transforms:value="{share}"/>'
            for dye, share in zip(DYES, shares, strict=True)
        )
        tag = "transforms:spillover"
        return f'<{tag} data-type:parameter="{source}">{entries}</{tag}>'

    return f"""<Sample><DataSet uri="file:/D:/{file}" sampleID="1"/>
      <transforms:spilloverMatrix prefix="Comp-" suffix="" name="Corrected" transforms:id="m">
        <data-type:parameters>{"".join(map(parameter, DYES))}</data-type:parameters>
        {"".join(map(row, DYES, SPILL))}
      </transforms:spilloverMatrix>
      <Transformations>{"".join(map(axis, [*CHANNELS, "Comp-PE-A"]))}</Transformations>
      <Keywords><Keyword name="$FIL" value="17.fcs"/></Keywords>
      <SampleNode name="17.fcs" sampleID="1"><Subpopulations>
        <Population name="Lymphocytes" owningGroup="">
          <Gate gating:id="a">
            <gating:PolygonGate eventsInside="{inside}">{triangle()}</gating:PolygonGate>
          </Gate>
          <Subpopulations><Population name="T cells" owningGroup=""><Gate gating:id="b">
            <gating:RectangleGate eventsInside="1">
              {dimension("Comp-PE-A", 'gating:min="400"')}
            </gating:RectangleGate>
          </Gate></Population></Subpopulations>
        </Population>
      </Subpopulations></SampleNode></Sample>"""


@pytest.fixture
def tube(tmp_path):
    """Its own matrix understates the spill, which the workspace corrects."""
    events = np.hstack([TRUE[:, :2], TRUE[:, 2:] @ SPILL])
    own = (DYES, (SPILL + np.eye(3)) / 2)
    return write_fcs(
        tmp_path / "tube.fcs", events, CHANNELS, spillover=own, keywords={"$FIL": "17.fcs"}
    )


@pytest.fixture
def workspace(write):
    def saved(*samples):
        listed = f"<SampleList>{''.join(samples)}</SampleList>"
        version = 'version="20.0" flowJoVersion="10.8"'
        return write(f"<Workspace {version} {NAMESPACES}>{listed}</Workspace>", "gates.wsp")

    return saved


@pytest.mark.parametrize("name", ["tube.fcs", "renamed.fcs"])
def test_nested_gates_hold_exactly_their_events(tube, workspace, name):
    reading = read_sources([NamedFile(tube, name), workspace(sample())])
    found = [reading.gates.mask(reading.tables[0], path) for path in reading.gates.populations()]
    np.testing.assert_array_equal(found, [LYMPHOCYTES, T_CELLS])


def test_a_population_is_chosen_by_the_end_of_its_path(tube, workspace):
    assert prepared([tube, workspace(sample())], gate="t cells", robust=False).count == sum(T_CELLS)


def test_the_workspaces_matrix_outranks_the_files(tube, workspace):
    np.testing.assert_allclose(inspected([tube, workspace(sample())]).spillover.matrix, SPILL)


def test_a_stranger_borrows_no_gates(tmp_path, workspace):
    stranger = write_fcs(tmp_path / "stranger.fcs", TRUE, CHANNELS)
    reading = read_sources([stranger, workspace(sample())])
    with pytest.raises(InputError, match="no sample called stranger"):
        reading.gates.mask(reading.tables[0], "Lymphocytes")


def test_tubes_acquired_under_one_name_keep_their_own_gates(tube, workspace):
    files = [NamedFile(tube, name) for name in ("a.fcs", "b.fcs", "renamed.fcs")]
    reading = read_sources([*files, workspace(sample("a.fcs"), sample("b.fcs", inside=0))])
    *named, renamed = reading.tables
    found = [reading.gates.mask(table, "Lymphocytes") for table in named]
    np.testing.assert_array_equal(found, [LYMPHOCYTES, ~LYMPHOCYTES])
    with pytest.raises(InputError, match="2 samples that could be renamed"):
        reading.gates.mask(renamed, "Lymphocytes")


def test_an_unknown_axis_stops_only_a_polygon_drawn_on_it(tube, workspace):
    def lymphocytes(unknown_axis):
        reading = read_sources([tube, workspace(sample(unknown_axis=unknown_axis))])
        return reading.gates.mask(reading.tables[0], "Lymphocytes")

    np.testing.assert_array_equal(lymphocytes("APC-A"), LYMPHOCYTES)
    with pytest.raises(InputError, match="scale of FSC-A"):
        lymphocytes("FSC-A")


def test_gating_ml_polygons_and_their_complements(tube, write):
    gates = f"""<gating:Gating-ML {NAMESPACES}>
      <gating:PolygonGate gating:id="Lymphocytes">
        {triangle('gating:compensation-ref="uncompensated"')}
      </gating:PolygonGate>
      <gating:BooleanGate gating:id="Others">
        <gating:not><gating:gateReference gating:ref="Lymphocytes"/></gating:not>
      </gating:BooleanGate>
    </gating:Gating-ML>"""
    reading = read_sources([tube, write(gates, "gates.xml")])
    found = [reading.gates.mask(reading.tables[0], name) for name in ("Lymphocytes", "Others")]
    np.testing.assert_array_equal(found, [LYMPHOCYTES, ~LYMPHOCYTES])
