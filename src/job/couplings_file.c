#include "job/couplings_file.h"

#include "job/couplings_lines.h"
#include "job/keys.h"

#include <inttypes.h>

/* The lines with the lowest and the highest site. */
typedef struct {
  const CouplingLine *lowest, *highest;
} Extremes;

static Extremes extremes_of(const CouplingLines *lines) {
  Extremes found = {lines->of, lines->of};
  for (const CouplingLine *line = lines->of; line < lines->of + lines->count; line++) {
    found.lowest = line->bond.earlier < found.lowest->bond.earlier ? line : found.lowest;
    found.highest = line->bond.later > found.highest->bond.later ? line : found.highest;
  }
  return found;
}

typedef struct {
  int first, count;
} Numbering;

/* `sites->count` arrives as the lattice's or the header's, or else as 0. */
static bool find_numbering(const CouplingLines *lines, Numbering *sites, LanesError *error) {
  const Extremes ends = extremes_of(lines);
  const int lowest = ends.lowest->bond.earlier, highest = ends.highest->bond.later;
  if (sites->first < 0 && lowest > 0 && (sites->count ? highest < sites->count : lowest > 1))
    return BAD(error,
               "its sites run from %d, in line %" PRId64 ", to %d, so they may be counted from 0 "
               "or from 1; set model.first_site",
               lowest, ends.lowest->line, highest);
  sites->first = sites->first < 0 ? lowest > 0 : sites->first;
  if (lowest < sites->first)
    return BAD(error, "line %" PRId64 " has site 0, and model.first_site is 1", ends.lowest->line);
  sites->count = sites->count ? sites->count : MIN(highest + 1 - sites->first, MAX_SITES);
  return highest - sites->first < sites->count ||
         BAD(error, "line %" PRId64 " has site %d, but the %d sites run from %d to %d",
             ends.highest->line, highest, sites->count, sites->first,
             sites->count - 1 + sites->first);
}

static bool is_on_lattice(const Lattice *lattice, Bond bond) {
  bool is_on = bond.earlier == bond.later || bond.J == 0;
  for (int direction = 0; !is_on && direction < 2 * lattice_bond_count(lattice); direction++)
    is_on = lattice_neighbour(lattice, bond.earlier, direction) == bond.later;
  return is_on;
}

static bool count_from_zero(CouplingLines *lines, int first, const Lattice *lattice,
                            LanesError *error) {
  for (CouplingLine *line = lines->of; line < lines->of + lines->count; line++) {
    line->bond.earlier -= first;
    line->bond.later -= first;
    if (lattice->kind != LATTICE_GRAPH && !is_on_lattice(lattice, line->bond))
      return BAD(error,
                 "line %" PRId64 " joins sites %d and %d, which are no neighbours on the lattice "
                 "(%s; x runs fastest). Change the lattice, or leave out model.L and model.shape "
                 "to read the file as a graph",
                 line->line, line->bond.earlier + first, line->bond.later + first,
                 lattice_text(lattice).text);
  }
  return true;
}

/* A stable sort by one site of each bond, in time that is linear. */
static void sort_by_site(CouplingLines *lines, int sites, bool by_later) {
  size_t *places = NEW(size_t, sites + 1);
  CouplingLine *sorted = resize(NULL, lines->count, sizeof *sorted);
  for (const CouplingLine *line = lines->of; line < lines->of + lines->count; line++)
    places[1 + (by_later ? line->bond.later : line->bond.earlier)]++;
  for (int site = 0; site < sites; site++)
    places[site + 1] += places[site];
  for (const CouplingLine *line = lines->of; line < lines->of + lines->count; line++)
    sorted[places[by_later ? line->bond.later : line->bond.earlier]++] = *line;
  free(lines->of);
  free(places);
  lines->of = sorted;
}

static bool refuse_repeat(const CouplingLine *line, int first, RepeatedBonds rule,
                          LanesError *error) {
  const Bond bond = line->bond;
  if (bond.earlier == bond.later)
    lanes_set_error(error, LANES_BAD_INPUT, "the field at site %d", bond.later + first);
  else
    lanes_set_error(error, LANES_BAD_INPUT, "the bond between sites %d and %d",
                    bond.earlier + first, bond.later + first);
  return BAD(error, "lines %" PRId64 " and %" PRId64 " both give %s%s", line[-1].line, line->line,
             error->message,
             rule == REPEATS_ONCE
                 ? ", with different values, so model.repeated_bonds cannot be once"
                 : "; set model.repeated_bonds to add, which sums them, or to once");
}

typedef struct {
  Bond *of;
  size_t count;
} BondList;

static bool merge(const CouplingLines *lines, int first, const Disorder *disorder, BondList *bonds,
                  LanesError *error) {
  for (const CouplingLine *line = lines->of; line < lines->of + lines->count; line++) {
    const bool repeats = line > lines->of && bond_order(&line[-1].bond, &line->bond) == 0;
    if (!repeats)
      bonds->of[bonds->count++] = (Bond){line->bond.earlier, line->bond.later, 0};
    if (!repeats || disorder->repeated_bonds == REPEATS_ADD)
      bonds->of[bonds->count - 1].J += disorder->sign == SIGN_PLUS ? -line->bond.J : line->bond.J;
    else if (disorder->repeated_bonds != REPEATS_ONCE || line->bond.J != line[-1].bond.J)
      return refuse_repeat(line, first, disorder->repeated_bonds, error);
  }
  return true;
}

/* A header may count the fields or not, and a repeated bond once or each time. */
static bool check_count(const CouplingLines *lines, const BondList *bonds, LanesError *error) {
  int64_t counts[4] = {(int64_t)lines->count, (int64_t)bonds->count};
  for (size_t k = 0; k < lines->count; k++)
    counts[2] += lines->of[k].bond.earlier != lines->of[k].bond.later;
  for (size_t k = 0; k < bonds->count; k++)
    counts[3] += bonds->of[k].earlier != bonds->of[k].later;
  bool fits = lines->header.line == 0 || lines->header.count < 0;
  for (size_t k = 0; k < COUNT_OF(counts); k++)
    fits |= counts[k] == lines->header.count;
  return fits || BAD(error,
                     "the header in line %" PRId64 " announces %" PRId64 " bonds, and %zu lines "
                     "follow; if it is no header n m, put a # before it",
                     lines->header.line, lines->header.count, lines->count);
}

/* A first line of three whole numbers may be a header. It looks like one if it names a site far
 * beyond the others, or is a field that outweighs every other coupling. */
static bool check_first_line(const CouplingLines *lines, LanesError *error) {
  const Bond first = lines->of->bond;
  double largest = 1;
  int highest = 0;
  for (const CouplingLine *line = lines->of + 1; line < lines->of + lines->count; line++) {
    largest = fmax(largest, fabs(line->bond.J));
    highest = MAX(highest, line->bond.later);
  }
  const bool stands_out = first.later > highest + 1 ||
                          (first.earlier == first.later && first.later > 1 && first.J > largest);
  return lines->header.line > 0 || lines->count < 3 || first.J != floor(first.J) || !stands_out ||
         BAD(error,
             "line %" PRId64 " may be a header or a coupling; write a header as n m, or move a "
             "coupling further down",
             lines->of->line);
}

static bool check_sites(const CouplingsHeader *header, const Lattice *lattice, Numbering *sites,
                        LanesError *error) {
  sites->count = lattice->kind == LATTICE_GRAPH ? (int)header->sites : lattice_sites(lattice);
  return header->line == 0 || header->sites == sites->count ||
         BAD(error,
             "the header in line %" PRId64 " announces %" PRId64 " sites, and the lattice (%s) has "
             "%d; if it is no header n m, put a # before it",
             header->line, header->sites, lattice_text(lattice).text, sites->count);
}

const Graph *couplings_read(FILE *file, const Disorder *disorder, const Lattice *lattice,
                            GraphFactors factors, LanesError *error) {
  CouplingLines lines;
  Numbering sites = {disorder->first_site, 0};
  BondList bonds = {0};
  bool ok = coupling_lines_read(file, &lines, error) && check_first_line(&lines, error) &&
            check_sites(&lines.header, lattice, &sites, error) &&
            find_numbering(&lines, &sites, error) &&
            count_from_zero(&lines, sites.first, lattice, error);
  if (ok) {
    sort_by_site(&lines, sites.count, false);
    sort_by_site(&lines, sites.count, true);
    bonds.of = resize(NULL, lines.count, sizeof(Bond));
    ok = merge(&lines, sites.first, disorder, &bonds, error) && check_count(&lines, &bonds, error);
  }
  free(lines.of);
  if (ok)
    return disorder_graph(sites.count, bonds.of, bonds.count, factors);
  free(bonds.of);
  return NULL;
}
