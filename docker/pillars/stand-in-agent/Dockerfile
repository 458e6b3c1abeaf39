# A stand-in for claude, gemini and copilot, which need accounts. It is a script, not a model.
FROM tapgate-pillars/base
COPY stand_in_agent.py /usr/local/bin/stand-in-agent
RUN chmod 755 /usr/local/bin/stand-in-agent && mkdir -p /home/agent/workspace && chown -R 1000:1000 /home/agent \
 && echo 'agent:x:1000:1000::/home/agent:/bin/sh' >>/etc/passwd
USER agent
WORKDIR /home/agent/workspace
