"""Two interacting strands. docs/methods.md has the model and its grammar.

An arc is a pair within a strand, and a bond one between the strands. A hybrid is a run of two or more bonds
with only unpaired bases between them. A block is an arc that covers bonds, with all that lies under it on
both strands. A series is a row of hybrids and blocks, with gaps that hold no bond.

| file         | computes                                                              |
|--------------|-----------------------------------------------------------------------|
| `pairing`    | the energies of arcs, stacks and interior loops                       |
| `strand`     | each strand alone, inside and outside every interval                  |
| `series`     | series, from hybrids and blocks                                       |
| `enclosing`  | blocks, from series and smaller blocks                                |
| `candidates` | which blocks a minimum needs                                          |
| `visit`      | the order of those three, and the total                               |
| `tape`       | their one operation, and its reverse for probabilities and tracebacks |

`plan` says where each weight lies, `layout` puts it there, and `tables` runs the kernels. The equations are
written for Boltzmann factors; for energies, read a minimum for + and a sum for *.
"""
