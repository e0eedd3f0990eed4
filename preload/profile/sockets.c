/* send and recv in all their forms. Nothing tells where Linux keeps a socket's bytes, so they
 * cannot be judged; they are counted so that the report can say how much it leaves open. */
#include "preload/profile/count.h"
#include "preload/profile/pass.h"

#include <sys/socket.h>

ssize_t __recv_chk(int fd, void *buffer, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *buffer, size_t size, size_t room, int flags,
                       __SOCKADDR_ARG address, socklen_t *length);

DEFINE_NEXT(recv);
DEFINE_NEXT(recvfrom);
DEFINE_NEXT(recvmsg);
DEFINE_NEXT(recvmmsg);
DEFINE_NEXT(send);
DEFINE_NEXT(sendto);
DEFINE_NEXT(sendmsg);
DEFINE_NEXT(sendmmsg);

EARLY static ssize_t receive(int fd, void *buffer, size_t size, int flags)
{
    return count_socket_call(KIND_READ, PASS(recv, SYS_recvfrom, fd, buffer, size, flags, 0, 0));
}

EARLY static ssize_t receive_from(int fd, void *buffer, size_t size, int flags,
                                  struct sockaddr *address, socklen_t *length)
{
    return count_socket_call(
        KIND_READ, PASS(recvfrom, SYS_recvfrom, fd, buffer, size, flags, address, length));
}

EARLY static int count_messages(enum kind kind, const struct mmsghdr *messages, int result)
{
    for (int i = 0; i < result; i++)
        count_socket_call(kind, messages[i].msg_len);
    return result;
}

STAND_IN ssize_t recv(int fd, void *buffer, size_t size, int flags)
{
    return receive(fd, buffer, size, flags);
}

STAND_IN ssize_t __recv_chk(int fd, void *buffer, size_t size, size_t room, int flags)
{
    check_room(size, room);
    return receive(fd, buffer, size, flags);
}

STAND_IN ssize_t recvfrom(int fd, void *buffer, size_t size, int flags, __SOCKADDR_ARG address,
                          socklen_t *length)
{
    return receive_from(fd, buffer, size, flags, address.__sockaddr__, length);
}

STAND_IN ssize_t __recvfrom_chk(int fd, void *buffer, size_t size, size_t room, int flags,
                                __SOCKADDR_ARG address, socklen_t *length)
{
    check_room(size, room);
    return receive_from(fd, buffer, size, flags, address.__sockaddr__, length);
}

STAND_IN ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    return count_socket_call(KIND_READ, PASS(recvmsg, SYS_recvmsg, fd, message, flags, 0, 0, 0));
}

STAND_IN int recvmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags,
                      struct timespec *timeout)
{
    return count_messages(
        KIND_READ, messages,
        (int)PASS(recvmmsg, SYS_recvmmsg, fd, messages, count, flags, timeout, 0));
}

STAND_IN ssize_t send(int fd, const void *buffer, size_t size, int flags)
{
    return count_socket_call(KIND_WRITE, PASS(send, SYS_sendto, fd, buffer, size, flags, 0, 0));
}

STAND_IN ssize_t sendto(int fd, const void *buffer, size_t size, int flags,
                        __CONST_SOCKADDR_ARG address, socklen_t length)
{
    return count_socket_call(KIND_WRITE, PASS(sendto, SYS_sendto, fd, buffer, size, flags,
                                              address.__sockaddr__, length));
}

STAND_IN ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    return count_socket_call(KIND_WRITE, PASS(sendmsg, SYS_sendmsg, fd, message, flags, 0, 0, 0));
}

STAND_IN int sendmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags)
{
    return count_messages(KIND_WRITE, messages,
                          (int)PASS(sendmmsg, SYS_sendmmsg, fd, messages, count, flags, 0, 0));
}
