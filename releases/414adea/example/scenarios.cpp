#include <headway/scenario.hpp>

#include "doubler.hpp"

namespace headway {

GUARANTEE(app, doubler_waits_for_input, "The doubler runs only after its input has been written.",
          {.clauses = {"EVENT-2"}}) {
  const Stream producer;
  const Stream consumer;
  const Flag input;
  const Flag output;
  const Gate gate(producer);
  producer.launch(kernels::store, input, 21U);
  order(producer, consumer);
  consumer.launch(kernels::doubler, input, output);

  EXPECT_TRUE(gate.orders(Marker(consumer, output)));
  EXPECT_EQ(output.value(), 42U);
}

}  // namespace headway
