// The bugs of kernels come in hundreds of forms, each of which moves some elements far. Only those
// that mend some of the output's largest errors are worth the search's time.
#pragma once

#include <memory>

#include "diagnose/problem.h"

namespace halfpixel::diagnose {

// The problem, with such faults in its catalogue, and without its own screened variants that mend
// nothing. Both arguments must outlive it.
std::unique_ptr<Problem> with_suspected_faults(Problem& problem, const Tensor& observed);

}  // namespace halfpixel::diagnose
