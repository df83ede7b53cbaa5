// Every text names its zone, so the output is the same everywhere.
const texts = [
  "2024-02-29", "2024-02", "+012024-02-29T01:02Z", "-000000-01-01", "2024-02-31", "2024-13-01", "2024-02-29T24:00:00Z",
  "2024-02-29T24:00:01Z", "2024-02-29T10:20:30.4567+05:30", "2024-02-29t10:20-0800", "2024-02-29 10:20:30Z",
  "2024-02-29T10Z", "Thu, 29 Feb 2024 10:20:30 GMT", "Thu Feb 29 2024 10:20:30 GMT+0100 (Central (European) Time)",
  "February 29, 2024 10:20 PM EST", "2/29/24 UTC", "2/3/74 12:00 AM UTC+1", "2024/2/29 GMT-03:30", "29-Feb-2024 1:2:3.4 Z",
  "Jan 5 UTC", "1 UTC", "Feb 29 2024 nonsense", "day1 UTC", "13:00 PM 1/1/2000 UTC", "", "+275760-09-13T00:00:00.001Z",
];
for (const text of texts) console.log(JSON.stringify(text), new Date(text));
const date = new Date(Date.UTC(99, 12, 31, 25));
console.log(date.toUTCString(), date.setUTCMonth(-24000), date.toISOString(), date.getUTCDay());
