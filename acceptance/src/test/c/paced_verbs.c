/*
 * A stand-in for libibverbs whose one device, paced0, has a known speed.
 *
 * It is a ruler, not a network, and has no peer. It completes RC writes, reads
 * and atomics when a wire of the given rate and round trip would, so a
 * benchmark's figures can be checked against the truth. With no rate it completes
 * them at once, which leaves only the benchmark's own cost. Its port always
 * claims 400 Gb/s. A completion queue and its queue pairs belong to one thread.
 *
 *   PACED_GBPS         the wire's payload rate, shared by the whole process
 *   PACED_RTT_NS       added to each completion
 *   PACED_FAIL_AFTER   each queue pair fails with status 12 after this many messages
 *   PACED_STALL_AFTER  each queue pair completes nothing more after this many
 *   PACED_MOVE_DATA    1 moves the data, which works in loopback alone; it then also
 *                      does sends and writes with immediate, which fail with no receive posted
 *   PACED_RNR_RETRY    1 has those wait up to a minute for a receive, as a card retries
 *   PACED_CORRUPT_AT   then flips a bit in this byte of each message; not byte 0
 *   PACED_FAULT_EVERY  then spoils each Nth message of the process that is over one byte long
 *   PACED_FAULT        how: flip (a bit of its last byte; the default), stale (it brings the data
 *                      of the message before), drop (no data lands) or lose (nor is it received)
 *   PACED_FAULTS       spoils no more than this many
 *   PACED_ROCE         1 makes the port RoCE v2 at 127.0.0.1, in place of InfiniBand
 *   PACED_PORT_STATE   1 makes the port down, and 2 has it wait for a subnet manager
 *   PACED_NAME         another name for the device
 *   PACED_GUID         its GUID, and that of its port, in hexadecimal
 *   PACED_LID          its LID
 *   PACED_MARK         a file that is made once a queue pair has posted PACED_MARK_AFTER messages
 *   PACED_CPU_MS       times the device's own code between polls, and adds to the audit what it
 *                      took in a queue pair's last so many ms; for one polling thread, with no rate
 *   PACED_AUDIT        a file that gets a line for each queue pair destroyed
 */
#define _GNU_SOURCE
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#undef ibv_get_device_list
#undef ibv_query_port
#undef ibv_reg_mr
#undef ibv_reg_mr_iova

#define MAX_DEPTH 32768
#define MAX_INLINE 512
#define NEVER UINT64_MAX
#define MAX_QPS 65536

struct receive {
	uint64_t wr_id, address;
	uint32_t length;
};

struct paced_qp {
	struct ibv_qp qp;
	struct ibv_qp_cap cap;
	int signal_all;
	uint64_t posted, retired, bytes, posts, signalled, inlined;
	struct ibv_qp_attr attr;
	/* The owner's thread posts receives, and the peer's takes them. */
	struct receive *receives;
	_Atomic uint64_t receives_posted, receives_taken;
	const uint8_t *last_source;
};

struct completion {
	uint64_t due_ps, wr_id, retires;
	struct paced_qp *qp;
	uint32_t length;
	uint8_t opcode, status;
};

struct paced_cq {
	struct ibv_cq cq;
	/* The peer's thread adds to a queue of receive completions, with a release store of tail. */
	uint64_t head, tail, mask;
	struct completion ring[];
};

static struct ibv_device device = {
	.node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB,
	.name = "paced0", .dev_name = "uverbs0",
};
static double ps_per_byte;
static uint64_t round_trip_ps, fail_after, stall_after, corrupt_at, origin_ns;
static uint64_t fault_every, max_faults, mark_after;
static enum fault { NONE, FLIP, STALE, DROP, LOSE } fault_kind;
static _Atomic uint64_t messages_moved;
static struct paced_qp *qps_by_number[MAX_QPS];
static int timed, moves_data, retries_rnr, roce;
static const uint16_t partitions[] = { 0xffff, 0x8001, 0x8002 };
static _Atomic uint64_t wire_free_ps;
static _Atomic uint32_t next_number = 17;

static uint64_t now_ps(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (t.tv_sec * 1000000000ULL + t.tv_nsec - origin_ns) * 1000;
}

static uint64_t guid = 0x0002c90300fa57edULL;

static double setting(const char *name)
{
	const char *text = getenv(name);
	return text ? atof(text) : 0;
}

__attribute__((constructor)) static void read_settings(void)
{
	struct timespec t;
	double gbps = setting("PACED_GBPS");
	const char *fault = getenv("PACED_FAULT") ?: "flip";

	clock_gettime(CLOCK_MONOTONIC, &t);
	origin_ns = t.tv_sec * 1000000000ULL + t.tv_nsec;
	ps_per_byte = gbps > 0 ? 8000 / gbps : 0;
	round_trip_ps = setting("PACED_RTT_NS") * 1000;
	fail_after = (uint64_t)setting("PACED_FAIL_AFTER") ?: NEVER;
	stall_after = (uint64_t)setting("PACED_STALL_AFTER") ?: NEVER;
	corrupt_at = (uint64_t)setting("PACED_CORRUPT_AT") ?: NEVER;
	moves_data = setting("PACED_MOVE_DATA");
	retries_rnr = setting("PACED_RNR_RETRY");
	mark_after = (uint64_t)setting("PACED_MARK_AFTER") ?: NEVER;
	fault_every = setting("PACED_FAULT_EVERY");
	max_faults = (uint64_t)setting("PACED_FAULTS") ?: NEVER;
	fault_kind = !strcmp(fault, "stale") ? STALE : !strcmp(fault, "drop") ? DROP :
		     !strcmp(fault, "lose") ? LOSE : FLIP;
	roce = setting("PACED_ROCE");
	if (getenv("PACED_GUID"))
		guid = strtoull(getenv("PACED_GUID"), NULL, 16);
	timed = ps_per_byte > 0 || round_trip_ps > 0;
}

/* The data path. All queue pairs of a process share one wire. */

static uint64_t reserve_wire(uint64_t now, uint32_t length)
{
	uint64_t free_at = atomic_load(&wire_free_ps), done;

	do
		done = (free_at > now ? free_at : now) + (uint64_t)(length * ps_per_byte);
	while (!atomic_compare_exchange_weak(&wire_free_ps, &free_at, done));
	return done + round_trip_ps;
}

static int completion_opcode(enum ibv_wr_opcode opcode)
{
	switch (opcode) {
	case IBV_WR_RDMA_WRITE: return IBV_WC_RDMA_WRITE;
	case IBV_WR_RDMA_READ: return IBV_WC_RDMA_READ;
	case IBV_WR_ATOMIC_CMP_AND_SWP: return IBV_WC_COMP_SWAP;
	case IBV_WR_ATOMIC_FETCH_AND_ADD: return IBV_WC_FETCH_ADD;
	case IBV_WR_RDMA_WRITE_WITH_IMM: return moves_data ? IBV_WC_RDMA_WRITE : -1;
	case IBV_WR_SEND: return moves_data ? IBV_WC_SEND : -1;
	default: return -1;
	}
}

static enum fault next_fault(uint32_t length)
{
	uint64_t number = fault_every && length > 1 ? ++messages_moved : 0;

	return number && number % fault_every == 0 && number / fault_every <= max_faults ? fault_kind : NONE;
}

static void copy(struct paced_qp *qp, uint8_t *sink, const uint8_t *source, uint32_t length, enum fault fault)
{
	const uint8_t *from = fault == STALE && qp->last_source ? qp->last_source : source;
	uint32_t last = length - 1;

	if (length > 1)
		qp->last_source = source;
	if (fault == DROP || fault == LOSE)
		return;
	/* A ping-pong of writes watches the last byte. */
	memcpy(sink, from, last);
	__atomic_store_n(sink + last, from[last] ^ (fault == FLIP ? 0x10 : 0), __ATOMIC_RELEASE);
	if (corrupt_at < length)
		sink[corrupt_at] ^= 0x10;
}

/* Null if the peer is gone, or has no receive posted. */
static struct paced_qp *ready_peer(const struct paced_qp *qp)
{
	for (int millis = 0;; millis++) {
		struct paced_qp *peer = qps_by_number[qp->attr.dest_qp_num % MAX_QPS];

		if (!peer || peer->receives_taken != peer->receives_posted)
			return peer;
		if (!retries_rnr || millis == 60000)
			return NULL;
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
	}
}

static int deliver(struct paced_qp *qp, const struct ibv_send_wr *wr, enum fault fault)
{
	struct paced_qp *peer;
	uint32_t length = wr->sg_list->length;
	int is_send = wr->opcode == IBV_WR_SEND;

	if (fault == LOSE)
		return 0;
	if (!(peer = ready_peer(qp)))
		return ENOBUFS;

	struct receive receive = peer->receives[peer->receives_taken % peer->cap.max_recv_wr];
	struct paced_cq *cq = (struct paced_cq *)peer->qp.recv_cq;

	if (is_send && length > receive.length)
		return EMSGSIZE;
	peer->receives_taken++;
	copy(qp, (uint8_t *)(is_send ? receive.address : wr->wr.rdma.remote_addr),
	     (uint8_t *)wr->sg_list->addr, length, fault);
	cq->ring[cq->tail & cq->mask] = (struct completion){
		0, receive.wr_id, 0, peer, length, is_send ? IBV_WC_RECV : IBV_WC_RECV_RDMA_WITH_IMM,
	};
	__atomic_store_n(&cq->tail, cq->tail + 1, __ATOMIC_RELEASE);
	return 0;
}

static __attribute__((noinline)) int move_data(struct paced_qp *qp, const struct ibv_send_wr *wr)
{
	uint8_t *local = (uint8_t *)wr->sg_list->addr, *remote = (uint8_t *)wr->wr.rdma.remote_addr;
	uint64_t *target = (uint64_t *)wr->wr.atomic.remote_addr;
	uint32_t length = wr->sg_list->length;

	switch (wr->opcode) {
	case IBV_WR_RDMA_WRITE:
		copy(qp, remote, local, length, next_fault(length));
		return 0;
	case IBV_WR_RDMA_READ:
		copy(qp, local, remote, length, next_fault(length));
		return 0;
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		*(uint64_t *)local = __sync_fetch_and_add(target, wr->wr.atomic.compare_add);
		break;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		*(uint64_t *)local = __sync_val_compare_and_swap(target, wr->wr.atomic.compare_add, wr->wr.atomic.swap);
		break;
	default:
		return deliver(qp, wr, next_fault(length));
	}
	if (corrupt_at < length)
		((uint8_t *)target)[corrupt_at] ^= 0x10;
	return 0;
}

static int post_one(struct paced_qp *qp, const struct ibv_send_wr *wr, uint64_t now)
{
	struct paced_cq *cq = (struct paced_cq *)qp->qp.send_cq;
	int opcode = completion_opcode(wr->opcode);
	int failed = qp->posted >= fail_after;
	int signalled = failed || qp->signal_all || wr->send_flags & IBV_SEND_SIGNALED;
	uint32_t length = 0;

	if (opcode < 0)
		return EOPNOTSUPP;
	if (qp->qp.state != IBV_QPS_RTS || wr->num_sge > (int)qp->cap.max_send_sge)
		return EINVAL;
	if (qp->posted - qp->retired >= qp->cap.max_send_wr)
		return ENOMEM;
	for (int i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	if (wr->send_flags & IBV_SEND_INLINE) {
		if (length > qp->cap.max_inline_data)
			return EINVAL;
		qp->inlined++;
	}
	if (signalled && cq->tail - cq->head >= (uint64_t)cq->cq.cqe)
		return EOVERFLOW;

	int error = moves_data ? move_data(qp, wr) : 0;

	if (error)
		return error;

	uint64_t due = timed ? reserve_wire(now, length) : 0;
	uint64_t index = qp->posted++;

	if (index == mark_after)
		fclose(fopen(getenv("PACED_MARK"), "w"));
	qp->bytes += length;
	qp->signalled += signalled;
	if (signalled && index < stall_after)
		cq->ring[cq->tail++ & cq->mask] = (struct completion){
			due, wr->wr_id, qp->posted, qp, length, opcode,
			!failed ? IBV_WC_SUCCESS :
			index == fail_after ? IBV_WC_RETRY_EXC_ERR : IBV_WC_WR_FLUSH_ERR,
		};
	return 0;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	uint64_t now = timed ? now_ps() : 0;

	((struct paced_qp *)qp)->posts++;
	for (; wr; wr = wr->next) {
		int error = post_one((struct paced_qp *)qp, wr, now);
		if (error) {
			*bad = wr;
			return error;
		}
	}
	return 0;
}

static int post_recv(struct ibv_qp *base, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct paced_qp *qp = (struct paced_qp *)base;

	for (; wr && moves_data; wr = wr->next) {
		if (qp->receives_posted - qp->receives_taken >= qp->cap.max_recv_wr)
			return *bad = wr, ENOMEM;
		qp->receives[qp->receives_posted % qp->cap.max_recv_wr] =
			(struct receive){ wr->wr_id, wr->sg_list->addr, wr->sg_list->length };
		qp->receives_posted++;
	}
	return 0;
}

static int poll_cq(struct ibv_cq *base, int most, struct ibv_wc *wc)
{
	struct paced_cq *cq = (struct paced_cq *)base;
	uint64_t tail = __atomic_load_n(&cq->tail, __ATOMIC_ACQUIRE);
	uint64_t now = timed && cq->head != tail ? now_ps() : 0;
	int count = 0;

	for (; count < most && cq->head != tail; count++, cq->head++) {
		struct completion *c = &cq->ring[cq->head & cq->mask];
		if (c->due_ps > now)
			break;
		if (c->retires)
			c->qp->retired = c->retires;
		wc[count] = (struct ibv_wc){
			.wr_id = c->wr_id, .status = c->status, .opcode = c->opcode,
			.byte_len = c->length, .qp_num = c->qp->qp.qp_num,
		};
	}
	return count;
}

/* A shared CPU's speed moves by half within a second. Fixed work between the polls shows how. */

#define POLLS_PER_PROBE 256
#define PROBE_MESSAGES 64
#define MAX_PROBES 16384
#define INTERRUPTED_PS 5000000

static struct probe { uint64_t at_ps, took_ps; } probes[MAX_PROBES];
static uint64_t probe_count;

static __attribute__((noinline)) void probe_cpu(struct ibv_context *context)
{
	static struct paced_qp qp = { .qp.state = IBV_QPS_RTS, .cap = { .max_send_wr = PROBE_MESSAGES, .max_send_sge = 1 } };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &(struct ibv_sge){ .length = 64 }, .num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED,
	};
	static struct ibv_wc wc[PROBE_MESSAGES];
	uint64_t start_ps;

	if (!qp.qp.send_cq)
		qp.qp.send_cq = ibv_create_cq(context, PROBE_MESSAGES, NULL, NULL, 0);
	start_ps = now_ps();
	for (int i = 0; i < PROBE_MESSAGES; i++)
		context->ops.post_send(&qp.qp, &wr, &bad);
	poll_cq(qp.qp.send_cq, PROBE_MESSAGES, wc);
	probes[probe_count++ % MAX_PROBES] = (struct probe){ start_ps, now_ps() - start_ps };
}

static int poll_cq_and_probe(struct ibv_cq *cq, int most, struct ibv_wc *wc)
{
	static uint64_t polls;

	if (++polls % POLLS_PER_PROBE == 0)
		probe_cpu(cq->context);
	return poll_cq(cq, most, wc);
}

static uint64_t mean_probe_ps(void)
{
	uint64_t last_ps = probes[(probe_count - 1) % MAX_PROBES].at_ps, sum_ps = 0, count = 0;
	double window_ps = setting("PACED_CPU_MS") * 1e9;

	for (uint64_t i = 0; i < probe_count && i < MAX_PROBES; i++)
		if (last_ps - probes[i].at_ps < window_ps && probes[i].took_ps < INTERRUPTED_PS)
			sum_ps += probes[i].took_ps, count++;
	return count ? sum_ps / count : 0;
}

/* The device and its one port. */

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
	*attr = (struct ibv_device_attr){
		.fw_ver = "1.0.0", .node_guid = guid, .sys_image_guid = guid,
		.max_mr_size = UINT64_MAX, .page_size_cap = 4096,
		.max_qp = 131072, .max_qp_wr = MAX_DEPTH, .max_sge = 30, .max_sge_rd = 30,
		.max_cq = 131072, .max_cqe = 4194303, .max_mr = 131072, .max_pd = 131072,
		.max_qp_rd_atom = 16, .max_qp_init_rd_atom = 16, .max_res_rd_atom = 2097152,
		.atomic_cap = IBV_ATOMIC_HCA, .max_pkeys = 3, .phys_port_cnt = 1,
	};
	return 0;
}

static int query_device_ex(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
			   struct ibv_device_attr_ex *attr, size_t size)
{
	memset(attr, 0, size);
	return ibv_query_device(context, &attr->orig_attr);
}

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr, size_t size)
{
	struct ibv_port_attr ndr_4x = {
		.state = (int)setting("PACED_PORT_STATE") ?: IBV_PORT_ACTIVE,
		.phys_state = 5, .link_layer = IBV_LINK_LAYER_INFINIBAND,
		.max_mtu = IBV_MTU_4096, .active_mtu = IBV_MTU_4096, .max_msg_sz = 1 << 30,
		.gid_tbl_len = 1, .pkey_tbl_len = 3, .lid = (int)setting("PACED_LID") ?: 1, .sm_lid = 1,
		.active_width = 2, .active_speed = 128,
	};

	if (port != 1)
		return EINVAL;
	if (roce) {
		ndr_4x.link_layer = IBV_LINK_LAYER_ETHERNET;
		ndr_4x.lid = ndr_4x.sm_lid = 0;
	}
	memset(attr, 0, size);
	memcpy(attr, &ndr_4x, size < sizeof ndr_4x ? size : sizeof ndr_4x);
	return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *attr)
{
	return query_port(context, port, (struct ibv_port_attr *)attr, offsetof(struct ibv_port_attr, flags));
}

int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid)
{
	if (port != 1 || index != 0)
		return errno = EINVAL, -1;
	gid->global.subnet_prefix = htobe64(roce ? 0 : 0xfe80000000000000ULL);
	gid->global.interface_id = htobe64(roce ? 0xffff7f000001ULL : guid);
	return 0;
}

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index,
		      struct ibv_gid_entry *entry, uint32_t flags, size_t size)
{
	*entry = (struct ibv_gid_entry){ .port_num = 1, .gid_type = roce ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_IB };
	return ibv_query_gid(context, port, index, &entry->gid) ? EINVAL : 0;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries,
			     size_t most, uint32_t flags, size_t size)
{
	return most && !_ibv_query_gid_ex(context, 1, 0, entries, 0, size) ? 1 : -EINVAL;
}

int ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *pkey)
{
	*pkey = htobe16(partitions[index]);
	return 0;
}

struct ibv_device **ibv_get_device_list(int *count)
{
	struct ibv_device **list = calloc(2, sizeof *list);

	if (getenv("PACED_NAME"))
		snprintf(device.name, sizeof device.name, "%s", getenv("PACED_NAME"));
	list[0] = &device;
	if (count)
		*count = 1;
	return list;
}

void ibv_free_device_list(struct ibv_device **list) { free(list); }
const char *ibv_get_device_name(struct ibv_device *d) { return d->name; }
__be64 ibv_get_device_guid(struct ibv_device *d) { return htobe64(guid); }
int ibv_get_device_index(struct ibv_device *d) { return 0; }
int ibv_fork_init(void) { return 0; }

const char *ibv_wc_status_str(enum ibv_wc_status status)
{
	return status == IBV_WC_SUCCESS ? "success" :
	       status == IBV_WC_RETRY_EXC_ERR ? "transport retry counter exceeded" : "flushed";
}

struct ibv_context *ibv_open_device(struct ibv_device *d)
{
	struct verbs_context *v = calloc(1, sizeof *v);

	v->sz = sizeof *v;
	v->query_port = query_port;
	v->query_device_ex = query_device_ex;
	v->context = (struct ibv_context){
		.device = d, .cmd_fd = -1, .async_fd = -1, .num_comp_vectors = 1,
		.abi_compat = __VERBS_ABI_IS_EXTENDED,
		.ops = { .post_send = post_send, .post_recv = post_recv,
			 .poll_cq = setting("PACED_CPU_MS") ? poll_cq_and_probe : poll_cq },
	};
	return &v->context;
}

int ibv_close_device(struct ibv_context *context)
{
	free(verbs_get_ctx(context));
	return 0;
}

/* Protection domains, memory regions, completion queues and queue pairs. */

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	struct ibv_pd *pd = calloc(1, sizeof *pd);

	pd->context = context;
	return pd;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access)
{
	struct ibv_mr *mr = malloc(sizeof *mr);
	uint32_t key = next_number++;

	*mr = (struct ibv_mr){ pd->context, pd, address, length, key, key, key };
	return mr;
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, unsigned access)
{
	return ibv_reg_mr(pd, address, length, access);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries, void *user,
			     struct ibv_comp_channel *channel, int vector)
{
	uint64_t slots = 2;

	while (slots <= (uint64_t)entries)
		slots *= 2;
	struct paced_cq *cq = calloc(1, sizeof *cq + slots * sizeof *cq->ring);
	cq->cq = (struct ibv_cq){ .context = context, .cq_context = user, .cqe = slots - 1 };
	cq->mask = slots - 1;
	return &cq->cq;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init)
{
	if (init->qp_type != IBV_QPT_RC)
		return errno = EOPNOTSUPP, NULL;
	if (init->cap.max_send_wr > MAX_DEPTH || init->cap.max_inline_data > MAX_INLINE)
		return errno = EINVAL, NULL;

	struct paced_qp *qp = calloc(1, sizeof *qp);
	qp->qp = (struct ibv_qp){
		.context = pd->context, .qp_context = init->qp_context, .pd = pd,
		.send_cq = init->send_cq, .recv_cq = init->recv_cq,
		.qp_num = next_number++, .state = IBV_QPS_RESET, .qp_type = IBV_QPT_RC,
	};
	qp->cap = init->cap;
	qp->signal_all = init->sq_sig_all;
	qp->receives = calloc(init->cap.max_recv_wr, sizeof *qp->receives);
	qps_by_number[qp->qp.qp_num % MAX_QPS] = qp;
	return &qp->qp;
}

/* Like a card, it takes only the attributes that the mask names. */
int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	struct ibv_qp_attr *kept = &((struct paced_qp *)qp)->attr;

	if (mask & IBV_QP_AV)
		kept->ah_attr = attr->ah_attr;
	if (mask & IBV_QP_DEST_QPN)
		kept->dest_qp_num = attr->dest_qp_num;
	if (mask & IBV_QP_PKEY_INDEX)
		kept->pkey_index = attr->pkey_index;
	if (mask & IBV_QP_PATH_MTU)
		kept->path_mtu = attr->path_mtu;
	if (mask & IBV_QP_MAX_QP_RD_ATOMIC)
		kept->max_rd_atomic = attr->max_rd_atomic;
	if (mask & IBV_QP_MAX_DEST_RD_ATOMIC)
		kept->max_dest_rd_atomic = attr->max_dest_rd_atomic;
	if (mask & IBV_QP_STATE)
		qp->state = attr->qp_state;
	return 0;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask, struct ibv_qp_init_attr *init)
{
	attr->qp_state = attr->cur_qp_state = qp->state;
	attr->cap = init->cap = ((struct paced_qp *)qp)->cap;
	return 0;
}

int ibv_destroy_qp(struct ibv_qp *base)
{
	struct paced_qp *qp = (struct paced_qp *)base;
	const struct ibv_qp_attr *attr = &qp->attr;
	const char *path = getenv("PACED_AUDIT");
	FILE *audit = path ? fopen(path, "a") : NULL;

	if (audit) {
		fprintf(audit,
			"messages %lu bytes %lu posts %lu signalled %lu inlined %lu max_inline %u mtu %d "
			"reads_out %d reads_in %d service_level %d traffic_class %d partition %d probe_ps %lu\n",
			qp->posted, qp->bytes, qp->posts, qp->signalled, qp->inlined, qp->cap.max_inline_data,
			128 << attr->path_mtu, attr->max_rd_atomic, attr->max_dest_rd_atomic, attr->ah_attr.sl,
			attr->ah_attr.is_global ? attr->ah_attr.grh.traffic_class : 0, partitions[attr->pkey_index],
			mean_probe_ps());
		fclose(audit);
	}
	qps_by_number[base->qp_num % MAX_QPS] = NULL;
	free(qp->receives);
	free(qp);
	return 0;
}

int ibv_destroy_cq(struct ibv_cq *cq) { free(cq); return 0; }
int ibv_dereg_mr(struct ibv_mr *mr) { free(mr); return 0; }
int ibv_dealloc_pd(struct ibv_pd *pd) { free(pd); return 0; }
