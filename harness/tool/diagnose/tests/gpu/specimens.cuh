#pragma once

__global__ void cold_setter(volatile int* flag);
