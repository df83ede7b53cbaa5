export default "serve";
