"""Runs a command in a pseudo-terminal: terminal.py COLUMNS ROWS COMMAND...

Keys come on stdin and the screen goes to stdout. Closing stdin hangs up. Stderr gets the command's process id,
then its exit code and whether it left the terminal's modes as it found them.
"""
import fcntl, json, os, select, struct, subprocess, sys, termios

master, slave = os.openpty()
fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", int(sys.argv[2]), int(sys.argv[1]), 0, 0))
modes = termios.tcgetattr(slave)
child = subprocess.Popen(sys.argv[3:], stdin=slave, stdout=slave, stderr=slave, start_new_session=True,
                         preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
print(child.pid, file=sys.stderr, flush=True)
os.set_blocking(master, False)
keys, restored = b"", None
while True:
    ended = child.poll() is not None
    readable, writable, _ = select.select([master, 0], [master] if keys else [], [], 0.02)
    if master in readable:
        sys.stdout.buffer.write(os.read(master, 65536))
        sys.stdout.flush()
    elif ended:
        restored = termios.tcgetattr(master)[:4] == modes[:4]
        break
    if writable:
        keys = keys[os.write(master, keys[:1024]):]
    if 0 in readable:
        typed = os.read(0, 65536)
        if not typed:
            os.close(master)
            break
        keys += typed
print(json.dumps({"code": child.wait(), "restored": restored}), file=sys.stderr)
