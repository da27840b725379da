from .graph_files import FORMATS as FORMATS
from .graph_files import format_graphs as format_graphs
from .graph_files import parse_graphs as parse_graphs
from .graph_files import read_graphs as read_graphs
from .graph_files import write_graphs as write_graphs
