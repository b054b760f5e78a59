// The least that a program can do to stream 64 B writes: the limit that make bench holds rdmabench to.
// It has rdmabench's settings: one RC queue pair in a thread domain, a depth of 128, and polls of 64 completions.
// It keeps no timeline, detects no stall and cannot be stopped. It prints the messages a second.
//
//   bare_writes SECONDS POST_LIST SIGNAL_EVERY post|wr
//
// The last word chooses ibv_post_send or ibv_wr_*.
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MESSAGE_BYTES = 64, DEPTH = 128, POLL_BATCH = 64, POLLS_PER_CLOCK_READING = 256 };
static const double WARM_UP_SECONDS = 0.1;

#define REQUIRE(condition) \
  do if (__builtin_expect(!(condition), false)) perror(#condition), exit(EXIT_FAILURE); while (0)

static _Alignas(4096) char buffer[2][4096];
static struct ibv_mr *mr;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static struct ibv_sge sge;
// An unsignalled list, and one whose last request is signalled.
static struct ibv_send_wr lists[2][DEPTH];
static int post_list, signal_every;

static double now_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static inline void post_with_wr(struct ibv_qp_ex *builder, int length, bool signalled) {
  ibv_wr_start(builder);
  for (int left = length; left > 0; left--) {
    builder->wr_flags = signalled && left == 1 ? IBV_SEND_SIGNALED : 0;
    ibv_wr_rdma_write(builder, mr->rkey, (uintptr_t)buffer[1]);
    ibv_wr_set_sge(builder, sge.lkey, sge.addr, MESSAGE_BYTES);
  }
  REQUIRE(ibv_wr_complete(builder) == 0);
}

// Inlined, so that neither way of posting pays for the choice.
static inline __attribute__((always_inline)) double stream(double seconds, bool uses_wr) {
  struct ibv_qp *const sender = qp;
  struct ibv_qp_ex *const builder = uses_wr ? ibv_qp_to_qp_ex(qp) : NULL;
  const int length = post_list, spacing = signal_every;
  static int in_flight, since_signal;
  int flying = in_flight, unsignalled = since_signal;
  struct ibv_wc completions[POLL_BATCH];
  struct ibv_send_wr *bad;
  long completed = 0;
  double start = now_seconds(), elapsed;
  do {
    for (int poll = 0; poll < POLLS_PER_CLOCK_READING; poll++) {
      for (; flying + length <= DEPTH; flying += length) {
        bool signalled = (unsignalled += length) == spacing;
        if (signalled) unsignalled = 0;
        if (uses_wr) post_with_wr(builder, length, signalled);
        else REQUIRE(ibv_post_send(sender, lists[signalled], &bad) == 0);
      }
      int count = ibv_poll_cq(cq, POLL_BATCH, completions);
      REQUIRE(count >= 0);
      for (int i = 0; i < count; i++) REQUIRE(completions[i].status == IBV_WC_SUCCESS);
      flying -= count * spacing;
      completed += count * spacing;
    }
  } while ((elapsed = now_seconds() - start) < seconds);
  in_flight = flying, since_signal = unsignalled;
  return completed / elapsed;
}

// The queue pair is its own peer.
static void connect_qp(void) {
  struct ibv_port_attr port;
  REQUIRE(ibv_query_port(qp->context, 1, &port) == 0);
  struct ibv_qp_attr attr = {
      .port_num = 1, .qp_access_flags = IBV_ACCESS_REMOTE_WRITE, .path_mtu = port.active_mtu,
      .dest_qp_num = qp->qp_num, .ah_attr = {.dlid = port.lid, .port_num = 1}, .timeout = 14, .retry_cnt = 7};
  const struct { enum ibv_qp_state state; int mask; } steps[] = {
      {IBV_QPS_INIT, IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS},
      {IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                        IBV_QP_MIN_RNR_TIMER},
      {IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC}};
  for (int i = 0; i < 3; i++) {
    attr.qp_state = steps[i].state;
    REQUIRE(ibv_modify_qp(qp, &attr, IBV_QP_STATE | steps[i].mask) == 0);
  }
}

static void set_up(bool uses_wr) {
  struct ibv_device **devices = ibv_get_device_list(NULL);
  REQUIRE(devices && devices[0]);
  struct ibv_context *context = ibv_open_device(devices[0]);
  REQUIRE(context);
  struct ibv_parent_domain_init_attr domain = {
      .pd = ibv_alloc_pd(context), .td = ibv_alloc_td(context, &(struct ibv_td_init_attr){0})};
  REQUIRE(domain.pd && domain.td);
  REQUIRE(mr = ibv_reg_mr(domain.pd, buffer, sizeof buffer, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE));
  REQUIRE(cq = ibv_create_cq(context, DEPTH, NULL, NULL, 0));
  struct ibv_qp_init_attr_ex attr = {
      .qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq, .pd = ibv_alloc_parent_domain(context, &domain),
      .cap = {.max_send_wr = DEPTH, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1},
      .comp_mask = IBV_QP_INIT_ATTR_PD | (uses_wr ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
      .send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE};
  REQUIRE(attr.pd && (qp = ibv_create_qp_ex(context, &attr)));
  connect_qp();

  sge = (struct ibv_sge){.addr = (uintptr_t)buffer[0], .length = MESSAGE_BYTES, .lkey = mr->lkey};
  for (int signalled = 0; signalled < 2; signalled++) {
    for (int i = 0; i < post_list; i++) {
      bool last = i == post_list - 1;
      lists[signalled][i] = (struct ibv_send_wr){
          .next = last ? NULL : &lists[signalled][i + 1], .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_RDMA_WRITE,
          .send_flags = last && signalled ? IBV_SEND_SIGNALED : 0, .wr.rdma = {(uintptr_t)buffer[1], mr->rkey}};
    }
  }
}

// For WrWrites.java, which loads this file as a library: all that its loop needs.
const uint64_t *wr_handles(void) {
  static uint64_t handles[12];
  set_up(true);
  struct ibv_qp_ex *builder = ibv_qp_to_qp_ex(qp);
  const uint64_t values[] = {
      (uintptr_t)builder->wr_start, (uintptr_t)builder->wr_rdma_write, (uintptr_t)builder->wr_set_sge,
      (uintptr_t)builder->wr_complete, (uintptr_t)cq->context->ops.poll_cq, (uintptr_t)builder,
      (uintptr_t)&builder->wr_flags, (uintptr_t)cq, mr->lkey, mr->rkey, (uintptr_t)buffer[0], (uintptr_t)buffer[1]};
  return memcpy(handles, values, sizeof handles);
}

int main(int count, char **words) {
  if (count == 5) post_list = atoi(words[2]), signal_every = atoi(words[3]);
  if (post_list < 1 || signal_every < 1 || signal_every > DEPTH || signal_every % post_list != 0) {
    fputs("usage: bare_writes SECONDS POST_LIST SIGNAL_EVERY post|wr\n"
          "SIGNAL_EVERY must be a multiple of POST_LIST, and at most 128.\n", stderr);
    return EXIT_FAILURE;
  }
  bool uses_wr = strcmp(words[4], "wr") == 0;
  set_up(uses_wr);
  const double passes_seconds[] = {WARM_UP_SECONDS, atof(words[1])};
  double rate = 0;
  for (int i = 0; i < 2; i++) rate = uses_wr ? stream(passes_seconds[i], true) : stream(passes_seconds[i], false);
  printf("%.0f\n", rate);
}
