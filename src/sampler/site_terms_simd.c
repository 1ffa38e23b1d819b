#include "sampler/site_terms.h"

#include "kernel/elementary.h"

void SIMD(site_terms_logits)(const SiteTerms *terms, int site, const LanesRow *const *others,
                             LanesRow *outputs, LanesRow *slopes) {
  for (int c = 0; c < terms->channels; c++) {
    const UndrawnPart part = terms->undrawn[(size_t)site * terms->channels + c];
    EACH_LANE (l) {
      const Squashed rest = squash(part.guess + part.gain * outputs[c].lane[l], part.range);
      outputs[c].lane[l] = part.centre + rest.value;
      slopes[c].lane[l] = part.gain * rest.slope;
    }
  }
  for (size_t at = terms->starts[site]; at < terms->starts[site + 1]; at++) {
    const ClusterView *view = &terms->views[terms->exact[at]];
    LanesRow product;
    EACH_LANE (l)
      product.lane[l] = 1;
    for (int i = 0; i < view->other_count; i++) {
      const LanesRow *other = *others++;
      EACH_LANE (l)
        product.lane[l] *= other->lane[l];
    }
    for (int c = 0; c < terms->channels; c++) {
      const float factor = view->factors[c];
      EACH_LANE (l)
        outputs[c].lane[l] += factor * product.lane[l];
    }
  }
}
