<?xml version="1.0"?><PhoronixTestSuite>
<System><Identifier>pti=off</Identifier><Software>Kernel: 6.1 (x86_64)</Software><JSON>{"security":"meltdown: Vulnerable + mds: Not affected"}</JSON></System>
<System><Identifier>pti=on</Identifier><Hardware>Processor: X @ 1GHz</Hardware><JSON>{"security":"meltdown: Mitigation of PTI + mds: Not affected"}</JSON></System>
<Result><Identifier>a</Identifier><Title>A</Title><Scale>Seconds</Scale><Proportion>LIB</Proportion><Data>
<Entry><Identifier>pti=off</Identifier><Value>2</Value><RawString>1:3</RawString></Entry>
<Entry><Identifier>pti=on</Identifier><Value>3</Value><RawString>2:4</RawString></Entry></Data></Result>
<Result><Title>B</Title><Scale>MB/s</Scale><Proportion>HIB</Proportion><DisplayFormat>BAR_GRAPH</DisplayFormat><Data>
<Entry><Identifier>pti=off</Identifier><Value>5</Value></Entry><Entry><Identifier>pti=on</Identifier><Value>4</Value></Entry></Data></Result>
</PhoronixTestSuite>
