#define BOOST_TEST_MODULE breakeven
#include <boost/test/unit_test.hpp>
